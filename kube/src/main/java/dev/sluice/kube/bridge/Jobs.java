package dev.sluice.kube.bridge;

import dev.sluice.kube.workload.JobIds;
import dev.sluice.message.Status;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The jobs of pods that the pool remembers, and those that it is yet to hear of. */
final class Jobs {
  private final Agenda agenda;
  private final Map<String, PodJob> byId = new LinkedHashMap<>();
  private final Map<Long, PodJob> byArrival = new HashMap<>();
  private final Map<Long, Status.Prospect> prospects = new HashMap<>();
  private long lineOffset = -1;

  Jobs(Agenda agenda) {
    this.agenda = agenda;
  }

  @Nullable PodJob find(String id) {
    return byId.get(id);
  }

  PodJob get(String id) {
    return byId.computeIfAbsent(id, PodJob::new);
  }

  Collection<PodJob> all() {
    return byId.values();
  }

  /** Those that are kept only because an owner may give them pods again. */
  List<PodJob> podless() {
    return byId.values().stream().filter(job -> job.members.isEmpty() && job.isOpen()).toList();
  }

  /** The first id of the stem that has not been used up. */
  String currentId(String stem) {
    for (int n = 1; ; n++) {
      String id = JobIds.counted(stem, n);
      PodJob job = byId.get(id);
      if (job == null || !job.isSpent()) {
        return id;
      }
    }
  }

  void drop(PodJob job) {
    byId.remove(job.id, job);
  }

  void hear(long offset, Status.JobStatus status) {
    if (!Standing.isOfPods(status)) {
      return;
    }
    PodJob job = get(status.id());
    Standing old = job.standing;
    if (old == null || offset >= old.offset()) {
      stand(job, Standing.of(offset, status));
    }
  }

  void hear(long offset, Status.LineStatus line) {
    if (offset < lineOffset) {
      return;
    }
    lineOffset = offset;
    prospects.clear();
    for (Status.Prospect prospect : line.prospects()) {
      prospects.put(prospect.arrival(), prospect);
      Optional.ofNullable(byArrival.get(prospect.arrival())).ifPresent(agenda.jobs::add);
    }
  }

  void forget(String id) {
    Optional.ofNullable(byId.get(id)).ifPresent(job -> stand(job, null));
  }

  private void stand(PodJob job, @Nullable Standing standing) {
    if (job.standing != null) {
      byArrival.remove(job.standing.arrival(), job);
    }
    if (standing != null) {
      byArrival.put(standing.arrival(), job);
    }
    // `sluice retry` brings a job back under its id.
    job.ending = standing == null || standing.hasEnded() ? null : job.ending;
    job.standing = standing;
    job.submittedMs = Long.MIN_VALUE;
    job.rejection = "";
    agenda.jobs.add(job);
  }

  /**
   * A job's status is written when its cause changes, and the line has newer words for the first.
   */
  Optional<Status.Prospect> prospect(Standing standing) {
    boolean isInLine = standing.state() == Status.JobState.WAITING && !standing.isKeptOutOfLine();
    return isInLine && lineOffset >= standing.offset()
        ? Optional.ofNullable(prospects.get(standing.arrival()))
        : Optional.empty();
  }
}
