"""The process in which `cutline models prepare` exports models other than the defaults."""

from cutline.models import worker

if __name__ == "__main__":
    worker.main("cutline_export.exporting:make")
