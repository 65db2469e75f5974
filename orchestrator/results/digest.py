"""A run's summary in words, for the terminal and the report."""

import math
from typing import Any


def _figure(value: float | None, pattern: str, scale: float = 1.0) -> str:
    return "not reached" if value is None else pattern.format(value * scale)


def braking_lines(summary: dict[str, Any]) -> dict[str, str]:
    if not (metrics := summary["metrics"]):
        return {}
    lines = {
        "Braking from": f"{metrics['brake_speed'] * 3.6:.1f} km/h at {metrics['brake_time']:g} s",
        "Stopping distance": _figure(metrics["stopping_distance"], "{:.2f} m"),
        "Stopping time": _figure(metrics["stopping_time"], "{:.2f} s"),
        "Mean fully developed deceleration": _figure(metrics["mfdd"], "{:.2f} m/s²"),
        "Longest wheel lock": _figure(metrics["longest_lock"], "{:.3f} s"),
        "Lateral drift": _figure(metrics["lateral_drift"], "{:+.2f} m"),
        "Heading change": _figure(metrics["heading_change"], "{:+.2f}°", 180.0 / math.pi),
    }
    for key, label in (
        ("longest_lock", "Longest wheel lock"),
        ("lateral_drift", "Lateral drift"),
        ("heading_change", "Heading change"),
    ):
        if metrics[key] is None:  # the user's chassis gives no such signal
            del lines[label]
    if rates := [f"{corner} {rate:.1f}" for corner, rate in metrics["cycle_rate"].items() if rate]:
        lines["ABS cycles per second"] = ", ".join(rates)
    return lines


def ride_lines(summary: dict[str, Any]) -> dict[str, str]:
    if not (ride := summary["ride"]):
        return {}
    plain, weighted = (
        ", ".join(f"{axis} {rms:.3f}" for axis, rms in ride[key].items()) for key in ("rms", "weighted_rms")
    )
    return {
        "Seat acceleration, RMS": f"{plain} m/s²",
        "Weighted as in ISO 2631": f"{weighted} m/s²",
        "Their total": f"{ride['total']:.3f} m/s²",
    }


def model_line(size: dict[str, int]) -> str:
    modes = f", of which {size['modes']} elastic modes" if size["modes"] else ""
    return f"{size['dof']} DOF{modes}; {size['states']} states" if size["dof"] else f"{size['states']} declared states"


def timing_lines(summary: dict[str, Any]) -> dict[str, str]:
    timing, step = summary["timing"], summary["step"]
    lines = {
        "Model": model_line(summary["model"]),
        "Simulated": f"{summary['simulated_time']:g} s in steps of {step * 1e3:g} ms",
    }
    if timing["rti"] is not None:
        median, p999, worst = (timing[key] * 1e6 for key in ("step_median", "step_p999", "step_max"))
        lines["Real-time index"] = f"{timing['rti']:.3f}"
        lines["Step time"] = f"median {median:.0f} µs, 99.9 % {p999:.0f} µs, worst {worst:.0f} µs"
        lines["Missed deadlines" if summary["realtime"] else "Steps over budget"] = str(timing["overruns"])
    return lines
