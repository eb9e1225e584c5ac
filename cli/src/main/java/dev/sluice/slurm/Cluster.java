package dev.sluice.slurm;

import static java.util.Objects.requireNonNull;

import dev.sluice.client.Gateway;
import dev.sluice.client.PoolState;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.options.Terminal;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.NodeStatus;
import dev.sluice.schema.PoolStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The pools as these commands see them. Their state is read once, and only if it is asked for. */
final class Cluster implements AutoCloseable {
  private final Caller caller;
  private final Gateway gateway;
  private final @Nullable String onlyJob;
  private @Nullable SortedMap<String, PoolState> pools;

  /** If one job is named, a server leaves out the others, and the nodes. */
  Cluster(Caller caller, List<String> ids) {
    this.caller = caller;
    this.gateway = caller.gateway();
    this.onlyJob = ids.size() == 1 ? ids.get(0) : null;
  }

  /** No job has the empty name, so a server sends only the pools and teams. */
  static Cluster withoutJobs(Caller caller) {
    return new Cluster(caller, List.of(""));
  }

  Gateway gateway() {
    return gateway;
  }

  String user() {
    return caller.userAt(gateway);
  }

  /**
   * The filters that the commands have in common. Tools write {@code -u $USER}, whatever the
   * caller's login is named.
   */
  Predicate<SlurmJob> selection(Options.Given given, boolean onlyOwn) {
    String me = onlyOwn || given.has("user") ? user() : "";
    return job ->
        (!onlyOwn || job.user().equals(me))
            && (given.allows("user", job.user())
                || (given.allows("user", caller.user()) && job.user().equals(me)))
            && given.allows("name", job.name())
            && given.allows("partition", job.pool());
  }

  SortedMap<String, PoolState> pools() {
    if (pools == null) {
      pools = PoolState.byPool(gateway.statuses(onlyJob));
      long nowMs = System.currentTimeMillis();
      pools.values().stream()
          .filter(pool -> pool.isOld(nowMs))
          .forEach(pool -> caller.warn("sluice", pool.warnings(nowMs).get(0)));
    }
    return pools;
  }

  /** Those that differ from the defaults. */
  Map<String, String> settings(String pool) {
    return Optional.ofNullable(pools().get(pool))
        .flatMap(PoolState::summary)
        .map(PoolStatus::getSettings)
        .orElse(Map.of());
  }

  List<NodeStatus> nodes(String pool) {
    return pools().containsKey(pool) ? requireNonNull(pools().get(pool)).nodes() : List.of();
  }

  /** All, for no ids. */
  List<SlurmJob> jobs(List<String> ids) {
    Set<String> wanted = Set.copyOf(ids);
    return pools().entrySet().stream()
        .flatMap(
            pool ->
                pool.getValue().jobs().stream()
                    .filter(
                        job ->
                            wanted.isEmpty()
                                || wanted.contains(job.getId())
                                || wanted.contains(job.getGroup()))
                    .map(job -> SlurmJob.of(pool.getKey(), job, pool.getValue())))
        .sorted(SlurmJob.BY_ID)
        .toList();
  }

  /** Asks the same of each job. Returns 1, after saying why, if any was refused. */
  int ask(String command, List<SlurmJob> jobs, Function<SlurmJob, JobEvent.Builder> request) {
    String user = user();
    int status = 0;
    // Only those who may use all teams' topic can reach another's job.
    Map<String, List<JobEvent>> byTeam =
        jobs.stream()
            .collect(
                Collectors.groupingBy(
                    job -> job.user().equals(user) ? job.team() : "",
                    Collectors.mapping(
                        job ->
                            request
                                .apply(job)
                                .setPool(job.pool())
                                .setJob(job.id())
                                .setSender(user)
                                .build(),
                        Collectors.toList())));
    for (Map.Entry<String, List<JobEvent>> team : byTeam.entrySet()) {
      for (Answer answer : gateway.ask(team.getKey(), team.getValue(), Caller.PATIENCE)) {
        if (answer.verdict() == Verdict.REFUSED || answer.verdict() == Verdict.UNANSWERED) {
          caller
              .err()
              .println(
                  command
                      + ": error: job "
                      + Terminal.plain(
                          answer.subject()
                              + ": "
                              + (answer.verdict() == Verdict.REFUSED
                                  ? answer.reason()
                                  : "no scheduler answered; the request will be decided when one runs")));
          status = 1;
        }
      }
    }
    return status;
  }

  @Override
  public void close() {
    gateway.close();
  }
}
