"""The ABS in a process of its own. Start this, then `jounce run udp_abs.yaml`. It ends when Jounce falls silent.

python serve.py [PORT]
"""

import socket
import struct
import sys

from valve_abs import ValveAbs, Wheel

from fmu_components import Struct, Vec3

QUESTION, ANSWER = struct.Struct("<4sId6d"), struct.Struct("<4sId8d")


def serve(port: int) -> None:
    controller, last = ValveAbs(wheel=[Wheel() for _ in range(4)]), None
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.bind(("127.0.0.1", port))
        while True:
            try:
                packet, sender = link.recvfrom(2048)
            except TimeoutError:
                return
            link.settimeout(3.0)
            magic, sequence, time, controller.master_pressure, forward, *speeds = QUESTION.unpack(packet)
            if sequence != last:  # a question is repeated until it is answered
                controller.sensed_acceleration, last = Vec3(forward, 0.0, 0.0), sequence
                for wheel, speed in zip(controller.wheel, speeds):
                    wheel.sensed_speed = speed
                controller.step(Struct(), controller.sample_time)
            valves = [wheel.valves for wheel in controller.wheel]
            commands = [*(each.inlet for each in valves), *(each.outlet for each in valves)]
            link.sendto(ANSWER.pack(magic, sequence, time, *commands), sender)


if __name__ == "__main__":
    serve(int(sys.argv[1]) if len(sys.argv) > 1 else 47001)
