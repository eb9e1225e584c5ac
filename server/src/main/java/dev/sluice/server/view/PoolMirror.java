package dev.sluice.server.view;

import dev.sluice.client.PoolState;
import dev.sluice.report.DecisionRow;
import dev.sluice.schema.Decision;
import dev.sluice.schema.Status;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool's records of the {@code status} topic, and its latest decisions. One thread writes, and
 * any may read.
 */
public final class PoolMirror {
  private static final int DECISIONS_KEPT = 5000;

  private final String name;
  private final Map<String, Status> jobs = new ConcurrentHashMap<>();
  private final Map<String, Map<String, Status>> groups = new ConcurrentHashMap<>();
  private final Map<String, Status> others = new ConcurrentSkipListMap<>();
  private final Deque<DecisionRow> decisions = new ArrayDeque<>();
  private final Trend trend = new Trend();
  private volatile PoolState state = new PoolState(List.of());
  private volatile List<Trend.Sample> samples = List.of();
  private boolean stale;
  private long seq;

  public PoolMirror(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** All but the jobs, whose records it can still bring up to date. */
  public PoolState state() {
    return state;
  }

  public Collection<Status> jobs() {
    return jobs.values();
  }

  public Collection<Status> allButJobs() {
    return others.values();
  }

  public Optional<Status> job(String id) {
    return Optional.ofNullable(jobs.get(id));
  }

  private Collection<Status> group(String group) {
    return groups.getOrDefault(group, Map.of()).values();
  }

  public boolean has(String idOrGroup) {
    return jobs.containsKey(idOrGroup) || !group(idOrGroup).isEmpty();
  }

  /** The job of this id, and the jobs of the group of this name. */
  public List<Status> named(String idOrGroup) {
    return Stream.concat(
            job(idOrGroup).stream(),
            group(idOrGroup).stream().filter(status -> !status.getJob().getId().equals(idOrGroup)))
        .toList();
  }

  /**
   * The records of these jobs and groups, or all if none is named, under their keys in the topic.
   */
  public void forEach(Set<String> names, BiConsumer<String, Status> action) {
    if (names.isEmpty()) {
      others.forEach(action);
    }
    (names.isEmpty() ? jobs().stream() : names.stream().flatMap(each -> named(each).stream()))
        .forEach(status -> action.accept(name + "/job/" + status.getJob().getId(), status));
  }

  /** The latest first. */
  public synchronized List<DecisionRow> decisions() {
    return List.copyOf(decisions);
  }

  public List<Trend.Sample> trend() {
    return samples;
  }

  /**
   * Returns the record that the change is about: the new one, or the one that is forgotten. Null if
   * nothing changes.
   */
  @Nullable Status take(String key, @Nullable Status status) {
    boolean ofJob = key.startsWith(name + "/job/");
    String id = ofJob ? key.substring(name.length() + "/job/".length()) : key;
    Map<String, Status> records = ofJob ? jobs : others;
    Status old = records.get(id);
    if (old != null && status != null && status.getJournalOffset() < old.getJournalOffset()) {
      return null;
    }
    if (ofJob
        && old != null
        && (status == null || !status.getJob().getGroup().equals(old.getJob().getGroup()))) {
      groups.computeIfPresent(
          old.getJob().getGroup(),
          (group, members) -> {
            members.remove(id);
            return members.isEmpty() ? null : members;
          });
    }
    stale |= !ofJob;
    if (status == null) {
      return records.remove(id);
    }
    records.put(id, status);
    if (ofJob && !status.getJob().getGroup().isEmpty()) {
      groups
          .computeIfAbsent(status.getJob().getGroup(), group -> new ConcurrentHashMap<>())
          .put(id, status);
    }
    return status;
  }

  /** After a crash the scheduler repeats decisions under the same numbers. */
  synchronized void take(Decision decision) {
    if (decision.getSeq() > seq && !DecisionRow.isRoutine(decision)) {
      seq = decision.getSeq();
      decisions.addFirst(DecisionRow.of(decision));
      if (decisions.size() > DECISIONS_KEPT) {
        decisions.removeLast();
      }
    }
  }

  void refresh() {
    if (stale) {
      state = new PoolState(List.copyOf(others.values()));
    }
    stale = false;
  }

  void sample(long nowMs) {
    samples = trend.after(state, nowMs);
  }
}
