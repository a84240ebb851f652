from .output import DIRECTORY, files

for name, text in files().items():
    (DIRECTORY / name).write_text(text)
