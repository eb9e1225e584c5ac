package dev.sluice.kube.bridge;

import dev.sluice.cluster.Assignment;
import dev.sluice.config.Spans;
import dev.sluice.kube.api.Reply;
import dev.sluice.kube.api.Request;
import dev.sluice.kube.api.Writes;
import dev.sluice.kube.object.BatchJob;
import dev.sluice.kube.object.Meta;
import dev.sluice.kube.object.Pod;
import dev.sluice.kube.object.Ref;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Stops pods. It suspends their Job where it can, since the Job then counts no failure. It never
 * evicts: a disruption budget could refuse that for half a gang.
 */
final class Stopper {
  /** How far stopping a pod has come. */
  static final class Progress {
    /** By when it must be gone. */
    private long byMs = Spans.NEVER;

    private long fromMs;

    /** The pod's version when a write to it last succeeded. */
    private String writtenVersion = "";

    // Whether the API server has refused these steps, so that they are left out.
    private boolean cannotMark;
    private boolean cannotSuspend;

    boolean hasBegun() {
      return byMs < Spans.NEVER;
    }
  }

  private static final long RETRY_MS = 1000;

  /** The pods of a plain Job are jobs of their own, whose stops come one by one. */
  private static final long GATHER_MS = 300;

  /** Kubernetes counts in seconds, on another clock. */
  private static final long SLACK_MS = 2000;

  private final Cluster cluster;
  private final Members members;
  private final Explainer explainer;
  private final Agenda agenda;
  private final Writes writes;

  Stopper(Cluster cluster, Members members, Explainer explainer, Agenda agenda, Writes writes) {
    this.cluster = cluster;
    this.members = members;
    this.explainer = explainer;
    this.agenda = agenda;
    this.writes = writes;
  }

  /** An earlier deadline replaces a later one. */
  void stop(Member member, long byMs) {
    Progress progress = member.stop;
    if (!progress.hasBegun() && member.gang == null && member.lineage.job().isPresent()) {
      progress.fromMs = agenda.nowMs() + GATHER_MS;
    }
    if (byMs < progress.byMs) {
      progress.byMs = byMs;
      agenda.at(progress.fromMs, () -> proceed(member));
    }
  }

  /** Takes the next step for a pod that is to stop, now that it or its Job has changed. */
  void proceed(Member member) {
    if (member.isToStop() && member.takesRoom() && agenda.nowMs() >= member.stop.fromMs) {
      writes.add(Writes.Lane.STOP, member, () -> next(member));
    }
  }

  private Optional<Writes.Call> next(Member member) {
    Pod pod = member.pod;
    Meta.Deletion deletion = pod.meta().deletion();
    if (!member.takesRoom() || pod.meta().version().equals(member.stop.writtenVersion)) {
      return Optional.empty();
    }
    if (deletion != null) {
      long excessMs = deletion.deadlineMs() - member.stop.byMs;
      return excessMs > SLACK_MS && deletion.graceSeconds() > 1
          ? call(member, new Request.Delete(pod.meta(), deletion.graceSeconds() - excessMs / 1000))
          : Optional.empty();
    }
    if (!pod.state().disrupted() && !member.stop.cannotMark) {
      return call(member, new Request.Disrupt(pod.meta(), reason(member)));
    }
    BatchJob job = member.lineage.hasEnded() ? null : member.lineage.job().orElse(null);
    if (job != null && (job.isSuspended() || isToSuspend(job, member))) {
      suspend(job, member);
      return Optional.empty();
    }
    if (job != null && !job.ignoresDisruption()) {
      explainer.warnOfFailurePolicy(pod.meta());
    }
    long graceSeconds = (member.stop.byMs - agenda.nowMs() + 999) / 1000;
    return call(member, new Request.Delete(pod.meta(), Math.min(pod.graceSeconds(), graceSeconds)));
  }

  /** After a write the watch brings the pod's next version, and with that the next step. */
  private Optional<Writes.Call> call(Member member, Request request) {
    String version = member.meta().version();
    Consumer<Reply> then =
        reply -> {
          if (reply.isOk()) {
            member.stop.writtenVersion = version;
          } else {
            if (!reply.isTransient() && request instanceof Request.Disrupt) {
              member.stop.cannotMark = true;
            }
            agenda.after(RETRY_MS, () -> proceed(member));
          }
        };
    return Optional.of(new Writes.Call(request, then));
  }

  private static String reason(Member member) {
    PodJob job = member.job;
    return "Sluice has stopped it"
        + (job == null || job.stopReason.isEmpty() ? "" : ": " + job.stopReason);
  }

  /**
   * Suspending takes all of a Job's pods, so it is for a gang, or when no other pod would run on.
   */
  private boolean isToSuspend(BatchJob job, Member member) {
    if (!job.maySuspend() || member.stop.cannotSuspend) {
      return false;
    }
    Assignment.Task task = member.worker == null ? null : member.worker.task;
    boolean isGang =
        task != null ? task.worldSize() > 1 : (member.gang != null && !member.isSurplus);
    return isGang
        || ((member.gang != null || !job.ignoresDisruption())
            && members.restingOn(job.meta().ref()).stream()
                .allMatch(other -> other.isToStop() || other.isPending() || !other.isLive()));
  }

  private void suspend(BatchJob job, Member member) {
    Ref ref = job.meta().ref();
    Consumer<Reply> then =
        reply -> {
          if (!reply.isOk()) {
            if (!reply.isTransient() && reply.code() != Reply.CONFLICT) {
              members.restingOn(ref).forEach(each -> each.stop.cannotSuspend = true);
            }
            agenda.after(RETRY_MS, () -> members.restingOn(ref).forEach(this::proceed));
          }
        };
    // A newer version of the Job brings each of its pods here again.
    writes.add(
        Writes.Lane.STOP,
        ref,
        () ->
            cluster
                .find(ref)
                .filter(
                    now -> now.meta().equals(job.meta()) && !job.isSuspended() && member.isLive())
                .map(now -> new Writes.Call(new Request.Suspend(job.meta(), true), then)));
  }

  /** Resumes the Job if the bridge has suspended it, and its pods are gone. */
  void resumeIfDue(Ref ref) {
    if (toResume(ref).isPresent()) {
      Consumer<Reply> then =
          reply -> {
            if (!reply.isOk()) {
              agenda.after(RETRY_MS, () -> resumeIfDue(ref));
            }
          };
      writes.add(
          Writes.Lane.STOP,
          ref,
          () ->
              toResume(ref)
                  .map(job -> new Writes.Call(new Request.Suspend(job.meta(), false), then)));
    }
  }

  /** Someone else may have resumed it, and then only the mark is left to remove. */
  private Optional<BatchJob> toResume(Ref ref) {
    return cluster
        .find(ref)
        .map(BatchJob::new)
        .filter(job -> !job.meta().annotation(BatchJob.SUSPENDED).isEmpty())
        .filter(
            job ->
                !job.isSuspended() || members.restingOn(ref).stream().noneMatch(this::mayStillRun));
  }

  /** No kubelet ends the pods of a node that is deleted or dead. */
  private boolean mayStillRun(Member member) {
    return member.isLive()
        || (member.takesRoom()
            && cluster.node(member.pod.node()) != null
            && agenda.nowMs() < member.stuckFromMs());
  }
}
