package dev.sluice.intake;

import static java.util.Objects.requireNonNull;

import dev.sluice.engine.Statuses;
import dev.sluice.message.Status;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Remembers whose status is out of date, so that many changes come to one record. */
final class StatusBoard {
  private final String pool;
  private final Set<String> jobs = new LinkedHashSet<>();
  private final Set<String> nodes = new LinkedHashSet<>();
  private final Map<String, Status> endings = new HashMap<>();
  private Set<String> teams = Set.of();
  private boolean stale;

  StatusBoard(String pool) {
    this.pool = pool;
  }

  void jobChanged(String id) {
    jobs.add(id);
    stale = true;
  }

  void nodeChanged(String name) {
    nodes.add(name);
    stale = true;
  }

  void poolChanged() {
    stale = true;
  }

  /** Keeps how a job ended, in case it is forgotten before the next flush. */
  void ended(String id, Statuses statuses) {
    statuses.job(id).ifPresent(status -> endings.put(id, status));
  }

  /** Takes the teams of restored state as written, so that one that goes is removed. */
  void restore(Statuses statuses) {
    teams = byName(statuses.teams()).keySet();
  }

  boolean isStale() {
    return stale;
  }

  void flush(Statuses statuses, BiConsumer<String, @Nullable Status> out) {
    if (!stale) {
      return;
    }
    for (String id : jobs) {
      String key = pool + "/job/" + id;
      Status status = statuses.job(id).orElse(null);
      if (status == null && endings.containsKey(id)) {
        out.accept(key, endings.get(id));
      }
      out.accept(key, status);
    }
    nodes.forEach(name -> out.accept(pool + "/node/" + name, statuses.node(name).orElse(null)));
    Map<String, Status> present = byName(statuses.teams());
    Set<String> names = new TreeSet<>(teams);
    names.addAll(present.keySet());
    names.forEach(name -> out.accept(pool + "/team/" + name, present.get(name)));
    out.accept(pool + "/pool", statuses.summary());
    teams = present.keySet();
    jobs.clear();
    nodes.clear();
    endings.clear();
    stale = false;
  }

  private static Map<String, Status> byName(List<Status> teams) {
    return teams.stream()
        .collect(
            Collectors.toMap(status -> requireNonNull(status.team()).name(), status -> status));
  }
}
