from triage_model.measure.faces.measure import examine_faces

__all__ = ["examine_faces"]
