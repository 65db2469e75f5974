model ValveAbs "Sampled ABS that builds, holds or dumps by each wheel's slip"
  parameter Real radius(unit = "m") = 0.3 "Rolling radius";
  parameter Real holdSlip = 0.08 "Slip above which pressure is held";
  parameter Real dumpSlip = 0.14 "Slip above which it is dumped while the wheel slows";
  parameter Real cutoff(unit = "m/s") = 2 "Speed below which braking is plain";
  parameter Real dive = 0.03 "Share of the accelerometer's reading that is gravity, as the car pitches";
  parameter Real period(unit = "s") = 0.005;

  input Real omega[4](each unit = "rad/s", each start = 0) "Wheel speeds";
  input Real ax(unit = "m/s2", start = 0) "Accelerometer, positive forward";
  output Boolean inlet[4](each start = true, each fixed = true);
  output Boolean outlet[4](each start = false, each fixed = true);
  output Real reference(unit = "km/h") = 3.6 * v "Estimated vehicle speed";
protected
  discrete Real v(start = 0, fixed = true);
  discrete Real speed[4](each start = 0, each fixed = true);
  discrete Real slip[4](each start = 0, each fixed = true);
equation
  when sample(0, period) then
    speed = radius * omega;
    v = max(pre(v) + period * (1 - dive) * ax, sum(speed) / 4);
    for i in 1:4 loop
      slip[i] = if v > cutoff then (v - speed[i] - 0.2) / v else 0;
      inlet[i] = slip[i] < holdSlip;
      outlet[i] = slip[i] > dumpSlip and speed[i] <= pre(speed[i]);
    end for;
  end when;
end ValveAbs;
