format_version: 1
extends: truck
description: The rigid truck with a dolly and a semitrailer, 25 m long

units:
  dolly: {extends: dolly, hitch: lead}
  trailer: {extends: semitrailer, hitch: dolly}
