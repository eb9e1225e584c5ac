package dev.sluice.kube.bridge;

import static java.util.Comparator.comparing;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Spans;
import dev.sluice.kube.object.Meta;
import dev.sluice.kube.object.Ref;
import dev.sluice.kube.object.Resource;
import dev.sluice.kube.workload.Demand;
import dev.sluice.kube.workload.JobSpecs;
import dev.sluice.message.Cause;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Outcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares what the pool says of a job with what its pods call for, and asks for the difference.
 * Nothing depends on one request arriving, so a restart needs no memory of them.
 */
final class JobRequests {
  private static final String SENDER = BridgeConfig.SENDER;
  private static final long ASK_AGAIN_MS = 30_000;

  /** Without a bound, asking again would bury a pool that is merely behind. */
  private static final int MOST_UNANSWERED = 2000;

  /** How long a gang is kept for a controller that the bridge does not watch to refill it. */
  private static final long REFILL_MS = 60_000;

  /** After this, a submission that the pool has not answered is taken to be lost. */
  private static final long LOST_MS = 600_000;

  private final boolean shadow;
  private final Cluster cluster;
  private final Jobs jobs;
  private final Vocabulary vocabulary;
  private final Explainer explainer;
  private final Agenda agenda;
  private final PoolWriter pool;
  private final Set<PodJob> unanswered = new HashSet<>();
  private final Set<PodJob> queued = new LinkedHashSet<>();
  private boolean maySubmit;

  JobRequests(
      BridgeConfig config,
      Cluster cluster,
      Jobs jobs,
      Vocabulary vocabulary,
      Explainer explainer,
      Agenda agenda,
      PoolWriter pool) {
    this.shadow = config.shadow();
    this.cluster = cluster;
    this.jobs = jobs;
    this.vocabulary = vocabulary;
    this.explainer = explainer;
    this.agenda = agenda;
    this.pool = pool;
  }

  static JobEvent.End end(PodJob job, Outcome outcome, String reason) {
    return new JobEvent.End(job.id, SENDER, reason, 0, outcome);
  }

  /** A job that came before the nodes would be told that it can never fit. */
  void beginSubmitting() {
    maySubmit = true;
    agenda.jobs.addAll(jobs.all());
  }

  void reconcile(PodJob job) {
    Standing standing = job.standing;
    if (job.ending == null && standing != null && !standing.hasEnded()) {
      job.ending = endIfDeserted(job, standing);
    }
    if (job.isSpent()) {
      reseat(job);
    }
    List<JobEvent> wanted = new ArrayList<>();
    if (standing == null) {
      submission(job).ifPresent(wanted::add);
    } else if (!standing.hasEnded() && job.ending != null) {
      wanted.add(job.ending);
    } else if (!standing.hasEnded() && shadow) {
      // The pool may stop and place an advised job at any time, so its labels are always needed.
      isDescribed(job);
    } else if (!standing.hasEnded()) {
      readiness(job, standing).ifPresent(wanted::add);
      protection(job, standing).ifPresent(wanted::add);
    }
    ask(job, wanted);
    explainer.explain(job);
    boolean mayArrive = job.submittedMs > agenda.nowMs() - LOST_MS && job.rejection.isEmpty();
    if (standing == null && !mayArrive && job.members.isEmpty() && job.workers.isEmpty()) {
      jobs.drop(job);
    }
  }

  /** Lets in the jobs that have waited for the pool to answer others. */
  void admitQueued() {
    Iterator<PodJob> next = queued.iterator();
    for (int room = MOST_UNANSWERED - unanswered.size(); room > 0 && next.hasNext(); room--) {
      agenda.jobs.add(next.next());
      next.remove();
    }
  }

  private void ask(PodJob job, List<JobEvent> wanted) {
    job.askedMs.keySet().retainAll(wanted);
    if (job.askedMs.isEmpty() || !job.rejection.isEmpty()) {
      unanswered.remove(job);
    }
    for (JobEvent event : wanted) {
      Long askedMs = job.askedMs.get(event);
      if (askedMs != null && agenda.nowMs() < askedMs + ASK_AGAIN_MS) {
        continue;
      }
      if (unanswered.size() >= MOST_UNANSWERED && !unanswered.contains(job)) {
        queued.add(job);
        return;
      }
      unanswered.add(job);
      job.askedMs.put(event, agenda.nowMs());
      job.submittedMs = event instanceof JobEvent.Submit ? agenda.nowMs() : job.submittedMs;
      pool.send(event);
      agenda.after(ASK_AGAIN_MS, () -> askAgain(job));
    }
  }

  private void askAgain(PodJob job) {
    if (!job.askedMs.isEmpty()) {
      agenda.jobs.add(job);
    }
  }

  /** The pods that still wait for it get the next id. */
  private void reseat(PodJob job) {
    for (Member member : unplaced(job)) {
      member.join(null);
      member.isSurplus = false;
      agenda.members.add(member);
    }
    job.isComplete = false;
  }

  private List<Member> unplaced(PodJob job) {
    return shadow ? job.members.stream().filter(Member::isLive).toList() : job.pending();
  }

  private Optional<JobEvent> submission(PodJob job) {
    List<Demand> pods =
        unplaced(job).stream()
            .sorted(Seating.ORDER)
            .map(member -> member.demand)
            .filter(Objects::nonNull)
            .toList();
    if (!job.isComplete || pods.isEmpty() || !isDescribed(job) || !maySubmit) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new JobEvent.Submit(job.id, SENDER, JobSpecs.of(pods, pods.get(0).group(), !shadow)));
    } catch (BadInputException e) {
      job.rejection = String.valueOf(e.getMessage());
      return Optional.empty();
    }
  }

  /** Whether the nodes have had time to report the labels and ports that its pods name. */
  private boolean isDescribed(PodJob job) {
    long knownMs =
        unplaced(job).stream()
            .map(member -> member.demand)
            .filter(Objects::nonNull)
            .mapToLong(pod -> vocabulary.use(pod.shape()))
            .max()
            .orElse(0);
    if (knownMs > agenda.nowMs()) {
      agenda.at(knownMs, () -> agenda.jobs.add(job));
    }
    return knownMs <= agenda.nowMs();
  }

  /** A job that lacks pods is kept out of the line, or it would displace others for nothing. */
  private Optional<JobEvent> readiness(PodJob job, Standing standing) {
    boolean isAssigned = job.workers.values().stream().anyMatch(Worker::isInTheWay);
    if (!standing.isWaiting() || isAssigned) {
      return Optional.empty();
    }
    List<Member> pending = job.pending();
    if (!job.isComplete || pending.isEmpty()) {
      // While it has workers, the pool's word on it may be older than their assignment.
      boolean isInLine = !standing.isKeptOutOfLine() && job.workers.isEmpty();
      return isInLine && job.attempt <= job.brokenAttempt
          ? Optional.of(new JobEvent.Hold(job.id, SENDER, "some of its pods are missing"))
          : Optional.empty();
    }
    if (!isDescribed(job)) {
      return Optional.empty();
    }
    if (standing.isHeldByBridge()) {
      return Optional.of(new JobEvent.Unhold(job.id, SENDER, "its pods are back"));
    }
    return standing.cause() == Cause.INCOMPLETE && agenda.nowMs() >= job.retryAtMs
        ? Optional.of(new JobEvent.Ready(job.id, SENDER, "", job.attempt))
        : Optional.empty();
  }

  /** The engine cannot take back a stop, so a budget has to be honoured before one is decided. */
  private Optional<JobEvent> protection(PodJob job, Standing standing) {
    List<Meta> pods = job.members.stream().filter(Member::isLive).map(Member::meta).toList();
    boolean isProtected =
        !pods.isEmpty()
            && !cluster.budgets(pods.get(0).namespace()).stream()
                .allMatch(budget -> budget.allows(pods));
    String reason = (isProtected ? "a" : "no") + " PodDisruptionBudget forbids stopping it";
    return isProtected == standing.isProtected()
        ? Optional.empty()
        : Optional.of(new JobEvent.Update(job.id, SENDER, reason, null, null, isProtected, null));
  }

  private JobEvent.@Nullable End endIfDeserted(PodJob job, Standing standing) {
    List<Resource> owners =
        Stream.concat(job.ownerGroups.stream(), Stream.of(standing.group()))
            .distinct()
            .flatMap(group -> cluster.ownerOf(group).stream())
            .toList();
    boolean mayGetPods =
        !shadow && !job.endsWithPod && owners.stream().anyMatch(owner -> owner.outcome().isEmpty());
    if (mayGetPods || job.members.stream().anyMatch(this::keepsItsJob)) {
      job.desertedMs = Spans.NEVER;
      return null;
    }
    Optional<Resource> ended =
        owners.stream()
            .filter(owner -> owner.outcome().isPresent())
            .max(comparing(owner -> owner.outcome().orElseThrow()));
    Outcome outcome = ended.flatMap(Resource::outcome).orElseGet(job::outcome);
    boolean hasLivePod = job.members.stream().anyMatch(Member::isLive);
    if (!shadow && outcome != Outcome.CANCELLED && standing.isStarted() && !hasLivePod) {
      // Its workers' reports say more, and may end it by themselves.
      return null;
    }
    if (job.mayRefill && !shadow && !isPastRefill(job)) {
      return null;
    }
    return end(
        job,
        outcome,
        ended
            .map(owner -> "its " + owner.meta().ref() + " has ended")
            .orElse(hasLivePod ? "its owner is deleted" : "its pods have ended or are deleted"));
  }

  private boolean keepsItsJob(Member member) {
    Ref missing = member.lineage.missing();
    boolean isOrphan = missing != null && cluster.serves(missing.kind());
    return member.isLive() && (shadow || (!isOrphan && !member.lineage.hasEnded()));
  }

  private boolean isPastRefill(PodJob job) {
    if (job.isBusy()) {
      return false;
    }
    if (job.desertedMs == Spans.NEVER) {
      job.desertedMs = agenda.nowMs();
      agenda.after(REFILL_MS, () -> agenda.jobs.add(job));
    }
    return agenda.nowMs() >= job.desertedMs + REFILL_MS;
  }
}
