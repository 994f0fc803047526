from stand_in.api import ApiError  # noqa: F401
