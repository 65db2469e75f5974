"""Engine, clutch or converter, gearbox, differentials and half shafts."""
