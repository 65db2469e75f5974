model Stiff "Four stiff or switching systems side by side"
  input Real supply(start = 0, unit = "Pa");
  output Real y1(start = 1, fixed = true), y2(start = 0, fixed = true), y3(start = 0, fixed = true) "Robertson's reaction";
  output Real x(start = 2, fixed = true) "Van der Pol's oscillator at mu = 1000, with time divided by mu";
  Real rate(start = 0, fixed = true);
  output Real height(start = 1, fixed = true) "A ball";
  Real speed(start = 0, fixed = true);
  output Integer bounces(start = 0, fixed = true);
  output Real line(start = 0, fixed = true, nominal = 1e6, unit = "Pa") "A short line, between two orifices";
  output Real caliper(start = 0, fixed = true, nominal = 1e6, unit = "Pa");
protected
  function orifice "The root of a pressure drop, laminar below 0.1 bar"
    input Real drop;
    output Real root;
  algorithm
    root := drop / (drop ^ 2 + 1e8) ^ 0.25;
  end orifice;
equation
  der(y1) = -0.04 * y1 + 1e4 * y2 * y3;
  der(y2) = 0.04 * y1 - 1e4 * y2 * y3 - 3e7 * y2 ^ 2;
  der(y3) = 3e7 * y2 ^ 2;
  der(x) = rate;
  der(rate) = 1e6 * ((1 - x ^ 2) * rate - x);
  der(height) = speed;
  der(speed) = -9.81;
  when height < 0 then
    reinit(speed, -0.8 * pre(speed));
    bounces = pre(bounces) + 1;
  end when;
  der(line) = 1e9 * (orifice(supply - line) - orifice(line - caliper));
  der(caliper) = 5e4 * orifice(line - caliper);
end Stiff;
