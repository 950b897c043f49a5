"""The undo history."""

from dataclasses import dataclass, field

from pages.ui.state import Snapshot

MAX_STEP_COUNT = 100
# The current upload and the one that it replaced. Samples are shared, and do not count.
MAX_UPLOAD_COUNT = 2


@dataclass
class History:
    snapshots: list[Snapshot] = field(default_factory=list)
    index: int = -1

    @property
    def current(self) -> Snapshot:
        return self.snapshots[self.index]

    @property
    def last_upload(self) -> Snapshot | None:
        return next((step for step in reversed(self.snapshots) if not step.file.sample_title), None)

    def get_neighbor(self, offset: int) -> Snapshot | None:
        """Return the step that undo (-1) or redo (+1) leads to."""
        return self.snapshots[self.index + offset] if 0 <= self.index + offset < len(self.snapshots) else None

    def push(self, snapshot: Snapshot) -> None:
        """Add a step after the current one, and discard those that could have been redone."""
        snapshots = [*self.snapshots[: self.index + 1], snapshot]
        if len(snapshots) > MAX_STEP_COUNT:
            # However long a sample is explored, the upload's last step stays.
            del snapshots[1 if snapshots[0] is self.last_upload else 0]
        while len({id(step.file.data) for step in snapshots if not step.file.sample_title}) > MAX_UPLOAD_COUNT:
            del snapshots[0]
        self.snapshots, self.index = snapshots, len(snapshots) - 1
