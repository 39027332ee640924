"""The process in which `cutline models prepare` fills recipes, so that its memory is given back."""

from cutline.models import worker

if __name__ == "__main__":
    worker.main("cutline.models.recipes.filling:make")
