function model = build_abs_model(fmuFile)
% Builds abs_in_the_loop.slx: a Jounce plant, with valve_abs.m in a MATLAB Function block.
%   jounce export abs_braking --without abs --platform win64 --out plant.fmu
%   >> sim(build_abs_model('plant.fmu'))
% This script has not been run in Simulink.
model = 'abs_in_the_loop';
corners = {'fl', 'fr', 'rl', 'rr'};
[folder, name, extension] = fileparts(fmuFile);
addpath(fullfile(folder, '.'), fileparts(mfilename('fullpath')));
[inputs, outputs, step, stopTime] = describe(fmuFile);

new_system(model);
set_param(model, 'SolverType', 'Fixed-step', 'Solver', 'FixedStepDiscrete', 'FixedStep', step, 'StopTime', stopTime);

% The plant, in a subsystem that shows only the signals used here.
plant = [model '/Plant'];
add_block('built-in/Subsystem', plant);
load_system('simulink_extras');
add_block('simulink_extras/FMU Import/FMU', [plant '/FMU'], 'FMUName', [name extension]);
set_param([plant '/FMU'], 'FMUInputMapping', 'Flat', 'FMUOutputMapping', 'Flat', 'FMUSampleTime', step);
ports = get_param([plant '/FMU'], 'PortHandles');
assert(numel(ports.Inport) == numel(inputs) && numel(ports.Outport) == numel(outputs), ...
    'The FMU block does not have one port for each variable.');
each = @(pattern) strrep(pattern, '*', corners);
take(plant, 'inlet', each('abs.wheel.*.valves.inlet'), inputs);
take(plant, 'outlet', each('abs.wheel.*.valves.outlet'), inputs);
used = [give(plant, 'omega', each('sensors.wheel.*.sensed_speed'), outputs), ...
        give(plant, 'ax', {'sensors.sensed_acceleration.x'}, outputs), ...
        give(plant, 'speeds', [{'chassis.speed'}, each('tire.*.rolling_speed')], outputs), ...
        give(plant, 'pressures', each('brakes.wheel.*.pressure'), outputs)];
for port = setdiff(1:numel(outputs), used)
    add_block('built-in/Terminator', sprintf('%s/unused%d', plant, port));
    add_line(plant, sprintf('FMU/%d', port), sprintf('unused%d/1', port));
end

% The controller. The delays start with plain braking, and keep Simulink from seeing an algebraic loop.
add_block('simulink/User-Defined Functions/MATLAB Function', [model '/ABS']);
chart = find(sfroot, '-isa', 'Stateflow.EMChart', 'Path', [model '/ABS']);
chart.Script = fileread(which('valve_abs'));
add_block('built-in/UnitDelay', [model '/inlet'], 'InitialCondition', 'ones(4, 1)', 'SampleTime', step);
add_block('built-in/UnitDelay', [model '/outlet'], 'InitialCondition', 'zeros(4, 1)', 'SampleTime', step);
add_block('simulink/Sinks/Scope', [model '/Scope'], 'NumInputPorts', '2');
wires = {'Plant/1', 'ABS/1'; 'Plant/2', 'ABS/2'; 'ABS/1', 'inlet/1'; 'ABS/2', 'outlet/1'; ...
         'inlet/1', 'Plant/1'; 'outlet/1', 'Plant/2'; 'Plant/3', 'Scope/1'; 'Plant/4', 'Scope/2'};
for row = 1:size(wires, 1)
    add_line(model, wires{row, 1}, wires{row, 2});
end

Simulink.BlockDiagram.arrangeSystem(plant);
Simulink.BlockDiagram.arrangeSystem(model);
save_system(model);
open_system(model);
end

function [inputs, outputs, step, stopTime] = describe(fmuFile)
% The names in the order of the block's ports, and the default experiment.
scratch = tempname;
mkdir(scratch);
copyfile(fmuFile, fullfile(scratch, 'plant.zip'));
unzip(fullfile(scratch, 'plant.zip'), scratch);
xml = fileread(fullfile(scratch, 'modelDescription.xml'));
rmdir(scratch, 's');
found = @(pattern) cellfun(@(token) token{1}, regexp(xml, pattern, 'tokens'), 'UniformOutput', false);
inputs = found('<ScalarVariable name="([^"]+)"[^>]*causality="input"');
outputs = found('<ScalarVariable name="([^"]+)"[^>]*causality="output"');
step = char(found('stepSize="([^"]+)"'));
stopTime = char(found('stopTime="([^"]+)"'));
end

function ports = ports_of(names, known)
[isKnown, ports] = ismember(names, known);
assert(all(isKnown), 'The FMU lacks %s. Export it with --without abs.', strjoin(names(~isKnown), ', '));
end

function take(plant, label, names, inputs)
% A vector input of the subsystem, spread over these inputs of the FMU.
add_block('built-in/Inport', [plant '/' label]);
add_block('built-in/Demux', [plant '/' label '_split'], 'Outputs', num2str(numel(names)));
add_line(plant, [label '/1'], [label '_split/1']);
ports = ports_of(names, inputs);
for k = 1:numel(ports)
    add_line(plant, sprintf('%s_split/%d', label, k), sprintf('FMU/%d', ports(k)));
end
end

function ports = give(plant, label, names, outputs)
% A vector output of the subsystem, gathered from these outputs of the FMU.
add_block('built-in/Outport', [plant '/' label]);
add_block('built-in/Mux', [plant '/' label '_join'], 'Inputs', num2str(numel(names)));
add_line(plant, [label '_join/1'], [label '/1']);
ports = ports_of(names, outputs);
for k = 1:numel(ports)
    add_line(plant, sprintf('FMU/%d', ports(k)), sprintf('%s_join/%d', label, k));
end
end
