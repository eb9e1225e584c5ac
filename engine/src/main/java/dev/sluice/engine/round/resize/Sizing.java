package dev.sluice.engine.round.resize;

import static java.util.Objects.requireNonNull;

import dev.sluice.config.Settings;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Plan;
import dev.sluice.engine.rules.Need;
import dev.sluice.policy.Growth;
import dev.sluice.policy.JobView;
import dev.sluice.policy.Room;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Sizes elastic jobs and bags. The policy divides a count of spare room; this makes that real,
 * taking a worker from one job only when another can really use its place.
 */
public final class Sizing {
  /** How often the policy is asked again, with the jobs that did not fit capped. */
  private static final int MOST_TRIES = 4;

  /** How many waiting jobs of one kind the policy gets to choose from. */
  private static final int MOST_STARTABLE = 4096;

  private final Pool pool;
  private final Draft draft;
  private final Growing growing;
  private final Map<Job, Integer> caps = new HashMap<>();
  private final Set<Bucket> unstartable = new HashSet<>();

  public Sizing(Draft draft) {
    this.pool = draft.pool();
    this.draft = draft;
    this.growing = new Growing(draft);
  }

  public void run() {
    if (hasNothingToMove()) {
      return;
    }
    List<Job> resizable = new ArrayList<>(pool.index().resizable());
    for (Plan plan : draft.plans()) {
      if (!plan.job().isAdmitted() && plan.job().isResizable()) {
        resizable.add(plan.job());
      }
    }
    resizable.removeIf(job -> draft.workers(job).isEmpty());
    if (resizable.isEmpty() && !pool.policy().startsBelowAsk()) {
      return;
    }
    List<Job> jobs = JobOrder.inLine(resizable);
    List<Job> elastic = jobs.stream().filter(job -> job.bag() == null).toList();
    Optional<Growth> growth = pool.policy().growth();
    if (growth.isPresent()) {
      divide(growth.get(), elastic);
    } else {
      // A job that was shrunk for another gets back what it asks, when that is free.
      elastic.stream()
          .filter(job -> !isSettling(job))
          .forEach(job -> growing.grow(job, 0, pool.ask(job) - size(job), List.of()));
    }
    new BagSizing(draft).grow(jobs.stream().filter(job -> job.bag() != null).toList());
  }

  /** Whether no GPU is free or could be taken, and nothing could grow without one. */
  private boolean hasNothingToMove() {
    if (draft.capacity().freeMilli() > 0 || pool.index().mayGrowWithoutGpus()) {
      return false;
    }
    boolean preempts = draft.mayPreempt();
    for (Job job : pool.index().oversized()) {
      if (part(job, preempts).least() < size(job)) {
        return false;
      }
    }
    return draft.plans().stream()
        .map(Plan::job)
        .filter(Job::isResizable)
        .noneMatch(
            job -> job.mayLackGpus() || Math.max(size(job), job.live().size()) > pool.keeps(job));
  }

  private void divide(Growth growth, List<Job> jobs) {
    int waiting = pool.index().waiting();
    for (Plan plan : draft.plans()) {
      waiting += (plan.hasWorkers() ? 0 : 1) - (plan.job().isAdmitted() ? 0 : 1);
    }
    int mark = draft.mark();
    for (int tries = 1; ; tries++) {
      IdentityHashMap<JobView, Room.Part> parts = new IdentityHashMap<>(jobs.size());
      List<Room.Part> started = new ArrayList<>();
      for (Room room : rooms(growth, jobs, waiting)) {
        room.admitted().forEach(part -> parts.put(part.job(), part));
        started.addAll(room.started());
      }
      List<Room.Part> admitted = jobs.stream().map(job -> requireNonNull(parts.get(job))).toList();
      if (realise(admitted, started) || tries == MOST_TRIES) {
        admitted.forEach(this::trim);
        return;
      }
      draft.undo(mark);
    }
  }

  /** What the policy does with each team's portion of the spare room. */
  private List<Room> rooms(Growth growth, List<Job> jobs, int waiting) {
    boolean preempts = draft.mayPreempt();
    long spareMilli = draft.capacity().freeMilli();
    Map<Team, List<Room.Part>> partsByTeam = new HashMap<>();
    for (Job job : jobs) {
      Room.Part part = part(job, preempts);
      partsByTeam.computeIfAbsent(job.team(), team -> new ArrayList<>()).add(part);
      spareMilli += (long) (size(job) - part.workers()) * job.spec().shape().leastMilli();
    }
    TeamPortions portions = new TeamPortions(draft, spareMilli);
    for (Team team : pool.teams().all()) {
      List<Room.Part> parts = partsByTeam.getOrDefault(team, List.of());
      if (parts.isEmpty() && (!pool.policy().startsBelowAsk() || team.line().isEmpty())) {
        continue;
      }
      LongFunction<Room> policy =
          milli -> {
            Room room = new Room(milli, parts, waiting, most -> startable(team, most));
            growth.grow(room);
            return room;
          };
      List<Worker> spare = new ArrayList<>();
      for (Room.Part part : parts) {
        spare.addAll(draft.workers(job(part)).subList(part.workers(), size(job(part))));
      }
      String model =
          parts.isEmpty() ? TeamUse.OTHER_MODELS : draft.workers(job(parts.get(0))).get(0).model();
      portions.add(team, spare, model, policy);
    }
    return portions.divide();
  }

  /** What the job keeps in any case, and how far the policy may take it. */
  private Room.Part part(Job job, boolean preempts) {
    int size = size(job);
    boolean yields = !job.isAdmitted() || (preempts && pool.isStoppable(job));
    boolean settling = isSettling(job);
    int base = settling || !yields ? size : Math.min(size, pool.ask(job));
    boolean compactable = !job.isAdmitted() || (yields && job.isDisplaceable());
    int most = settling ? size : caps.getOrDefault(job, job.spec().maxWorkers());
    return new Room.Part(job, compactable ? job.spec().minWorkers() : base, base, most);
  }

  private List<Room.Part> startable(Team team, long spareMilli) {
    List<Job> jobs = new ArrayList<>();
    for (Bucket bucket : team.line()) {
      if (!unstartable.contains(bucket)
          && bucket.key().roles().isEmpty()
          && (long) bucket.key().minWorkers() * bucket.key().shape().leastMilli() <= spareMilli) {
        bucket
            .jobs()
            .filter(job -> draft.workers(job).isEmpty())
            .limit(MOST_STARTABLE)
            .forEach(jobs::add);
      }
    }
    return jobs.stream()
        .map(
            job ->
                new Room.Part(
                    job,
                    0,
                    0,
                    caps.getOrDefault(
                        job,
                        job.bag() == null ? job.spec().maxWorkers() : job.spec().minWorkers())))
        .toList();
  }

  /** Whether every job got what the policy gave it. Those that did not are capped. */
  private boolean realise(List<Room.Part> admitted, List<Room.Part> started) {
    List<Room.Part> givers = new ArrayList<>(admitted);
    givers.removeIf(part -> part.workers() >= size(job(part)));
    Collections.reverse(givers);
    boolean whole = true;
    for (Room.Part part : started) {
      Bucket bucket = requireNonNull(job(part).bucket());
      if (unstartable.contains(bucket) || !start(job(part), givers)) {
        unstartable.add(bucket);
        whole = false;
      }
    }
    // A job that has just been resized gives workers only to one that would otherwise wait.
    givers.removeIf(part -> isSettling(job(part)));
    for (Room.Part part : Stream.concat(admitted.stream(), started.stream()).toList()) {
      Job job = job(part);
      if (size(job) > 0 && part.workers() > size(job)) {
        if (pays(job, part.workers())) {
          growing.grow(job, 0, part.workers() - size(job), givers);
        }
        if (part.workers() > size(job)) {
          caps.put(job, size(job));
          whole = false;
        }
      }
    }
    return whole;
  }

  private boolean start(Job job, List<Room.Part> givers) {
    return Need.options(draft, job, 0, job.spec().minWorkers()).stream()
        .anyMatch(
            need ->
                draft.place(need)
                    || (!need.isRefusedOutright()
                        && growing.victims(need, givers).carryOut(stopped -> {})));
  }

  /**
   * Gives up workers that nobody took, where that costs no restart or the job is no slower for it.
   */
  private void trim(Room.Part part) {
    Job job = job(part);
    List<Worker> workers = draft.workers(job);
    if (workers.size() > part.workers()
        && (!job.isAdmitted()
            || (!isSettling(job) && job.speedup(part.workers()) >= job.speedup(workers.size())))) {
      draft.removeAll(workers.subList(part.workers(), workers.size()));
    }
    if (part.isCompacted() && !draft.workers(job).equals(job.live())) {
      draft.plan(job).compacted();
    }
  }

  /** Whether the job was resized too recently to be resized again for speed alone. */
  private boolean isSettling(Job job) {
    return job.isAdmitted()
        && pool.nowMs() < job.resizedMs() + Math.max(1, pool.get(Settings.RESIZE_INTERVAL_MS));
  }

  /** Whether growing would save more time than the restart costs, as far as anyone knows. */
  private boolean pays(Job job, int workers) {
    if (!job.isAdmitted()
        || !job.estimates().knowsRemaining(job.spec())
        || workers <= job.live().size()) {
      return true;
    }
    long costMs = pool.get(Settings.RESTART_COST_MS);
    double remainingMs =
        job.estimates().remainingMs(job.spec(), job.usage().at(pool.nowMs()).workMs());
    return costMs == 0
        || remainingMs / job.speedup(job.live().size()) - remainingMs / job.speedup(workers)
            > costMs;
  }

  private int size(Job job) {
    return draft.workers(job).size();
  }

  private static Job job(Room.Part part) {
    return (Job) part.job();
  }
}
