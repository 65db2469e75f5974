function [inlet, outlet] = valve_abs(omega, ax)
% An ABS that builds, holds or dumps by each wheel's slip. It is called every millisecond. Replace it with your own.
%   omega   wheel speeds in rad/s, in the order fl, fr, rl, rr
%   ax      accelerometer in m/s^2, positive forward
%   inlet   1 open, 0 closed
%   outlet  1 open, 0 closed
period = 0.001;
radius = 0.306;
dive = 0.03;  % share of the accelerometer's reading that is gravity, as the car pitches
persistent v last
speed = radius * omega(:);
if isempty(v)
    v = max(speed);
    last = speed;
end

v = max(v + period * (1 - dive) * ax, mean(speed));
slip = (v > 2) * (v - speed - 0.2) / max(v, 2);
inlet = double(slip < 0.08);
outlet = double(slip > 0.14 & speed <= last);
last = last + 0.2 * (speed - last);
end
