"""Timelines in which one clip spans the source and carries a marker for each pick."""

from filmstrip.export.timeline.cmx3600 import edl, edl_files
from filmstrip.export.timeline.final_cut import fcp7_xml, fcpxml
from filmstrip.export.timeline.model import make_timeline
from filmstrip.export.timeline.otio_json import otio

__all__ = ["edl", "edl_files", "fcp7_xml", "fcpxml", "make_timeline", "otio"]
