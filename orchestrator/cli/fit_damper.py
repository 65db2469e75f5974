"""jounce fit-damper."""

from pathlib import Path

import numpy as np

from fmu_components.core.table import value_and_slope
from fmu_components.damper_network.log import Hints, Series, read_log
from fmu_components.damper_network.lolimot import fit_network
from fmu_components.damper_network.prepare import network_text, prepare_network
from fmu_components.damper_network.record import STEP, Record, make_record
from fmu_components.damper_network.static import best_table
from fmu_components.reading.tabulated import knots
from orchestrator.cli.output import new_file, print_notes
from orchestrator.cli.terminal import err, out, print_table
from orchestrator.reports.page import MAX_POINTS, Figure, figure, page, save_page, table, trace
from orchestrator.rigs.damper import free_run

_COLOURS = {"log": "#1c1c1c", "table": "#d55e00", "network": "#0072b2"}


def _page(title: str, lines: dict[str, str], notes: list[str], record: Record, forces: dict[str, Series]) -> str:
    shown = np.flatnonzero(record.held_out)[:MAX_POINTS]
    played, rate = np.arange(len(shown)) * np.median(np.diff(record.time)), record.at_samples(record.rate)[shown]

    def plot(heading: str, x: Series, against: str, curves: dict[str, Series]) -> Figure:
        return figure(heading, "N", [trace(name, x, y[shown], _COLOURS[name]) for name, y in curves.items()], against)

    errors = {name: forces[name] - forces["log"] for name in ("table", "network")}
    figures = [
        plot("Force in the held-out stretches, end to end", played, "time, s", forces),
        plot("Error", played, "time, s", errors),
        plot("Force against velocity (rebound is positive)", rate, "m/s", forces),
    ]
    return page(title, "", table(lines), notes, figures)


def run_fit(log: Path, hints: Hints, path: Path | None, max_models: int, description: str) -> None:
    path = new_file(path, log.stem or "damper", ".yaml", ".yml", with_report=True)
    record = make_record(read_log(log, hints), hints)
    with err.status("Fitting") as status:
        fit = fit_network(record, max_models, lambda count: status.update(f"Fitting: {count} local models"))
    description = description or f"Damper network fitted to {log.name}"
    save_page(network_text(fit.data, description), path, path.stem)

    rate, held_out, tension = record.at_samples(record.rate), record.held_out, record.tension - fit.offset
    curve = knots(zip(*best_table(rate[~held_out], tension[~held_out])))
    forces = {
        "log": tension,
        "network": record.at_samples(free_run(prepare_network(path), record.extension, record.rate, STEP)),
        "table": np.array([value_and_slope(curve, speed)[0] for speed in rate]),
    }
    static, network = (np.sqrt(np.mean((forces[name] - tension)[held_out] ** 2)) for name in ("table", "network"))
    shared, notes = fit.data.shared, record.notes
    lines = {
        "Log": f"{STEP * len(record.rate):.1f} s, stroke {1e3 * np.ptp(record.extension):.1f} mm, "
        f"{rate.min():.2f} to {rate.max():.2f} m/s, {tension.min():.0f} to {tension.max():.0f} N",
        "Network": f"{len(fit.data.models)} local models, friction {shared.friction:.0f} N, "
        f"gas spring {1e-3 * shared.gas_stiffness:.2f} N/mm",
        "Constant force": f"{-fit.offset:.0f} N pushing apart, from gas and the load cell's offset; not in the file",
        "Held out": f"{100.0 * held_out.mean():.0f} % of the log, with a force of {tension[held_out].std():.1f} N RMS",
        "Best static table": f"{static:.1f} N RMS error",
        "Network, free run": f"{network:.1f} N RMS error, {network / max(static, 1e-9):.2f} of the table's",
    }
    if network > static:
        notes.append("the network is worse than the static table: this log shows no dynamics that it can follow")
    elif network > 0.5 * static:
        notes.append("the network does not halve the table's error: the log may be too slow to show dynamics, or noisy")
    report = save_page(_page(description, lines, notes, record, forces), path.with_suffix(".html"), path.stem)
    print_table(lines.items())
    print_notes(notes)
    out.print(f"Damper file: {path}\nReport: {report}", soft_wrap=True)
