format_version: 1
description: Cornering on a circle at slowly rising speed, up to the limit, in the manner of ISO 4138
manoeuvre: constant_radius
parameters:
  radius: 100 m               # negative turns right
  first: 0.7 m/s2             # lateral accelerations
  last: 10 m/s2
  rise: 0.2 m/s3              # of the lateral acceleration, at the end
  ramp: 2 * (last - sqrt(first * last)) / rise
vehicle: sedan
step: 2.5 ms
duration: 5 s + ramp
initial: {speed: sqrt(first * abs(radius))}
driver:
  steering: path
  path_radius: radius
  speed: [[5 s, sqrt(first * abs(radius))], [5 s + ramp, sqrt(last * abs(radius))]]
events:
  limit: {when: abs(driver.path.error) > 2 m, stop: true}
record: {rate: 100 Hz}
