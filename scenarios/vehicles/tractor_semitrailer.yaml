format_version: 1
extends: tractor
description: 6x4 tractor with a laden tridem semitrailer, 40 t on 22 tires

units:
  trailer: {extends: semitrailer, hitch: lead}
