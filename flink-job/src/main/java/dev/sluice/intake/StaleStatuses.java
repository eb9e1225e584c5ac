package dev.sluice.intake;

import static java.util.Objects.requireNonNull;

import dev.sluice.engine.Statuses;
import dev.sluice.message.Status;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Remembers whose status is out of date, so that many changes come to one record. */
final class StaleStatuses {
  /**
   * The line is written once in a millisecond for so many nodes and jobs, which bounds its cost.
   */
  private static final int SIZE_PER_LINE_MS = 10;

  /** Past use changes all the time, and is written once it has moved by so much. */
  private static final double PAST_STEP_MILLI = 2;

  /** In case another copy wrote an old one last. */
  private static final long ALL_TEAMS_EVERY_MS = 60_000;

  private static final String JOB = "/job/";
  private static final String NODE = "/node/";
  private static final String TEAM = "/team/";

  private final String pool;
  private final Set<String> jobs = new LinkedHashSet<>();
  private final Set<String> nodes = new LinkedHashSet<>();
  private final Map<String, Status> endings = new HashMap<>();

  /** As last written; null where that is not known. */
  private final Map<String, Status.@Nullable TeamStatus> teams = new HashMap<>();

  private boolean stale;
  private boolean lineStale = true;
  private long nowMs;
  private long summaryAtMs;
  private long lineDueMs;
  private long allTeamsAtMs;

  StaleStatuses(String pool) {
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
    lineStale = true;
  }

  /**
   * The journal has reached this time. A summary that is never written again would pass for a dead
   * scheduler's.
   */
  void advance(long timeMs) {
    nowMs = timeMs;
    stale |=
        Math.abs(nowMs - summaryAtMs) >= Status.REFRESH_MS || (lineStale && nowMs >= lineDueMs);
  }

  /** Keeps how a job ended, in case it is forgotten before the next flush. */
  void ended(String id, Statuses statuses) {
    statuses.job(id).ifPresent(status -> endings.put(id, status));
  }

  /** Takes the teams of restored state as written, so that one that goes is removed. */
  void restore(Statuses statuses) {
    statuses.teams().forEach(status -> teams.put(requireNonNull(status.team()).name(), null));
  }

  /** What the topic says of the teams is no longer known. */
  void teamsChanged() {
    teams.replaceAll((name, written) -> null);
  }

  void summaryChanged() {
    stale = true;
  }

  /** Those that are out of date, for {@link #owe}. */
  List<String> owed() {
    return Stream.concat(jobs.stream().map(id -> JOB + id), nodes.stream().map(name -> NODE + name))
        .toList();
  }

  void owe(String key) {
    if (key.startsWith(JOB)) {
      jobChanged(key.substring(JOB.length()));
    } else {
      nodeChanged(key.substring(NODE.length()));
    }
  }

  boolean isStale() {
    return stale;
  }

  void flush(Statuses statuses, BiConsumer<String, @Nullable Status> out) {
    if (!stale) {
      return;
    }
    for (String id : jobs) {
      String key = pool + JOB + id;
      Status status = statuses.job(id).orElse(null);
      if (status == null && endings.containsKey(id)) {
        out.accept(key, endings.get(id));
      }
      out.accept(key, status);
    }
    nodes.forEach(name -> out.accept(pool + NODE + name, statuses.node(name).orElse(null)));
    flushTeams(statuses, out);
    Status summary = statuses.summary();
    if (lineStale && (nowMs >= lineDueMs || nowMs < summaryAtMs)) {
      Status.PoolStatus size = requireNonNull(summary.summary());
      out.accept(pool + "/line", statuses.line());
      lineStale = false;
      lineDueMs = nowMs + (size.nodes() + size.unfinishedJobs()) / SIZE_PER_LINE_MS;
    }
    out.accept(pool + "/pool", summary);
    summaryAtMs = nowMs;

    jobs.clear();
    nodes.clear();
    endings.clear();
    stale = false;
  }

  private void flushTeams(Statuses statuses, BiConsumer<String, @Nullable Status> out) {
    if (Math.abs(nowMs - allTeamsAtMs) >= ALL_TEAMS_EVERY_MS) {
      allTeamsAtMs = nowMs;
      teamsChanged();
    }
    Set<String> gone = new HashSet<>(teams.keySet());
    for (Status status : statuses.teams()) {
      Status.TeamStatus team = requireNonNull(status.team());
      gone.remove(team.name());
      Status.TeamStatus written = teams.get(team.name());
      if (written == null
          || Math.abs(written.pastMilli() - team.pastMilli()) >= PAST_STEP_MILLI
          || !written.equals(team.withPastMilli(written.pastMilli()))) {
        teams.put(team.name(), team);
        out.accept(pool + TEAM + team.name(), status);
      }
    }
    for (String name : new TreeSet<>(gone)) {
      teams.remove(name);
      out.accept(pool + TEAM + name, null);
    }
  }
}
