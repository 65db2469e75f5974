# Our own parameters. Eight degrees of freedom move: the body's heave and pitch, and the heights of six masses.
# Each mass runs in a vertical guide. The road is three sines, which reach the rear wheel 0.135 s after the front.
format_version: 1
description: A planar vehicle with progressive springs on an uneven road, for comparing integrators
step: 1 ms
duration: 5 s
mechanism:
  bushings:
    tire: {stiffness: [0, 0, 4e5], damping_time: 0.5 ms}
    suspension: {stiffness: [0, 0, 4.5e4], doubles_at: [0, 0, 0.25], damping_time: 80 ms}
    mount: {stiffness: [0, 0, 6e5], doubles_at: [0, 0, 0.015], damping_time: 3 ms}
    seat: {stiffness: [0, 0, 7e4], doubles_at: [0, 0, 0.06], damping_time: 20 ms}
    plane: {stiffness: [1e7, 1e7, 0], angular_stiffness: [1e7, 0, 1e7]}
  bodies:
    body: {mass: 1000, centre: [0, 0, 0], inertia: [500, 1500, 1700]}
    front_wheel: {mass: 80, centre: [1.2, 0, 0], inertia: [9, 9, 9]}
    rear_wheel: {mass: 75, centre: [-1.5, 0, 0], inertia: [9, 9, 9]}
    engine: {mass: 180, centre: [1.1, 0, 0], inertia: [9, 9, 9]}
    axle_drive: {mass: 40, centre: [-1.4, 0, 0], inertia: [9, 9, 9]}
    driver: {mass: 75, centre: [0.1, 0, 0], inertia: [9, 9, 9]}
    passenger: {mass: 60, centre: [-0.8, 0, 0], inertia: [9, 9, 9]}
  joints:
    front_tire: {bodies: [ground, front_wheel], at: [1.2, 0, 0], bushing: tire}
    rear_tire: {bodies: [ground, rear_wheel], at: [-1.5, 0, 0], bushing: tire}
    front_suspension: {bodies: [front_wheel, body], at: [1.2, 0, 0], bushing: suspension}
    rear_suspension: {bodies: [rear_wheel, body], at: [-1.5, 0, 0], bushing: suspension}
    engine_mount: {bodies: [engine, body], at: [1.1, 0, 0], bushing: mount}
    axle_drive_mount: {bodies: [axle_drive, body], at: [-1.4, 0, 0], bushing: mount}
    driver_seat: {bodies: [driver, body], at: [0.1, 0, 0], bushing: seat}
    passenger_seat: {bodies: [passenger, body], at: [-0.8, 0, 0], bushing: seat}
    body_guide: {bodies: [ground, body], at: [0, 0, 0], bushing: plane}
    front_wheel_guide: {type: prismatic, bodies: [ground, front_wheel], at: [1.2, 0, 0]}
    rear_wheel_guide: {type: prismatic, bodies: [ground, rear_wheel], at: [-1.5, 0, 0]}
    engine_guide: {type: prismatic, bodies: [ground, engine], at: [1.1, 0, 0]}
    axle_drive_guide: {type: prismatic, bodies: [ground, axle_drive], at: [-1.4, 0, 0]}
    driver_guide: {type: prismatic, bodies: [ground, driver], at: [0.1, 0, 0]}
    passenger_guide: {type: prismatic, bodies: [ground, passenger], at: [-0.8, 0, 0]}
  translations:
    front_road:
      joint: front_tire
      sines:
        - {amplitude: 20 mm, frequency: 1.1}
        - {amplitude: 5 mm, frequency: 4.3}
        - {amplitude: 1.5 mm, frequency: 12.7}
    rear_road:
      joint: rear_tire
      sines:
        - {amplitude: 20 mm, frequency: 1.1, phase: -53.46 deg}
        - {amplitude: 5 mm, frequency: 4.3, phase: -208.98 deg}
        - {amplitude: 1.5 mm, frequency: 12.7, phase: -617.22 deg}
  start: {equilibrium: true}
  sensors:
    body: {body: body}
    driver: {body: driver}
