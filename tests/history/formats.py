"""A third party's export formats, as one file for the home's plugins folder."""

from cutline import Sends, hookimpl


class Cms:
    name, label, media_type, suffix, sends = "cms", "for the CMS", "application/x-cms", "cms", Sends.NOTHING

    async def export(self, case):
        if case.report.note == "break":
            raise KeyError("slug")
        return b"\xff\x00" + case.report.rating.encode()


@hookimpl
def cutline_exporters():
    return [Cms()]
