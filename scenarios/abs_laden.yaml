format_version: 1
extends: abs_dry
description: Emergency stop from 100 km/h on a dry road, with four passengers and luggage
vehicle:
  payloads:
    front_passenger: {at: [-1.5, -0.38, 0.6], mass: 75 kg}
    rear_passengers: {at: [-2.3, 0, 0.62], mass: 225 kg}
    luggage: {mass: 100 kg}
