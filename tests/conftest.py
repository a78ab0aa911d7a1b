import os

# Whoever runs the tests must not decide how output is wrapped, nor have their own system loaded.
for name in ("COLUMNS", "NO_COLOR", "THWACK_SYSTEM_FILE"):
    os.environ.pop(name, None)
    os.unsetenv(name)  # Readline sets COLUMNS without telling Python.
