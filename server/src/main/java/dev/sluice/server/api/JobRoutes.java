package dev.sluice.server.api;

import static dev.sluice.server.api.Parameter.CURSOR;
import static dev.sluice.server.api.Parameter.LIMIT;
import static dev.sluice.server.api.Parameter.NAME;
import static dev.sluice.server.api.Parameter.NODE;
import static dev.sluice.server.api.Parameter.ORDER;
import static dev.sluice.server.api.Parameter.POOL;
import static dev.sluice.server.api.Parameter.SEARCH;
import static dev.sluice.server.api.Parameter.STATE;
import static dev.sluice.server.api.Parameter.TEAM;
import static dev.sluice.server.api.Parameter.USER;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.sluice.account.JobRecords;
import dev.sluice.account.PastJob;
import dev.sluice.client.HttpGateway.Me;
import dev.sluice.client.HttpGateway.Statuses;
import dev.sluice.client.JobDetails;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.JobState;
import dev.sluice.schema.NodeState;
import dev.sluice.schema.NodeStatus;
import dev.sluice.schema.PoolStatus;
import dev.sluice.schema.Status;
import dev.sluice.schema.TeamStatus;
import dev.sluice.server.view.JobQuery;
import dev.sluice.server.view.JobQuery.Row;
import dev.sluice.server.view.PoolMirror;
import dev.sluice.server.view.View.Freshness;
import dev.sluice.submit.Likeness;
import dev.sluice.wire.Wire;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The routes that show the present state. */
final class JobRoutes {
  record Jobs(@JsonUnwrapped JobQuery.Page page, @JsonUnwrapped Freshness freshness) {}

  /**
   * Of a job that the pool has forgotten, {@code job} is null. {@code account} is null until the
   * journal has been read.
   */
  record Job(
      @Nullable Row job,
      @JsonUnwrapped JobDetails details,
      String request,
      @Nullable PastJob account,
      boolean mayChange,
      @JsonUnwrapped Freshness freshness) {}

  record Node(String pool, @JsonUnwrapped NodeStatus node) {}

  record Nodes(List<Node> nodes, @Nullable String next, @JsonUnwrapped Freshness freshness) {}

  record Team(String pool, @JsonUnwrapped TeamStatus team) {}

  record Teams(List<Team> teams, @JsonUnwrapped Freshness freshness) {}

  record Pool(String pool, @JsonUnwrapped PoolStatus summary, List<String> warnings) {}

  record Pools(List<Pool> pools, @JsonUnwrapped Freshness freshness) {}

  private static final String NOT_YOURS = "the job is not of one of your teams";

  private final Cluster cluster;

  JobRoutes(Cluster cluster) {
    this.cluster = cluster;
  }

  List<Route> routes() {
    return List.of(
        Route.get(
            "/me",
            "Whom the server takes you for.",
            Me.class,
            call ->
                new Me(
                    call.login().user(),
                    Names.of(call.login().role()),
                    call.login().teams(),
                    cluster.deployment().pools())),
        Route.get(
            "/jobs",
            "Lists the jobs that pools hold, the recently ended among them.",
            Jobs.class,
            this::jobs,
            POOL,
            TEAM,
            USER,
            NAME,
            NODE,
            STATE,
            SEARCH,
            ORDER,
            LIMIT,
            CURSOR),
        Route.get(
            "/jobs/{id}",
            "One job with its attempts and, for its team, its command.",
            Job.class,
            this::job,
            POOL),
        Route.get(
            "/nodes", "Lists nodes.", Nodes.class, this::nodes, POOL, NODE, STATE, LIMIT, CURSOR),
        Route.get(
            "/teams",
            "Lists teams.",
            Teams.class,
            call ->
                new Teams(
                    cluster.pools(call).stream()
                        .flatMap(
                            pool ->
                                pool.state().teams().stream()
                                    .map(team -> new Team(pool.name(), team)))
                        .toList(),
                    cluster.view().freshness()),
            POOL),
        Route.get(
            "/pools",
            "Lists pools, with their settings and reservations.",
            Pools.class,
            call -> pools()),
        Route.get(
            "/status",
            "The records of the status topic, as the commands read them.",
            Statuses.class,
            this::statuses,
            NAME),
        Route.get(
            "/details",
            "A job's spec and attempts alone, as the commands read them.",
            JobDetails.class,
            call -> job(call, call.text(NAME, "")).details,
            POOL,
            NAME));
  }

  static Problem unknown(String id) {
    return new Problem(HttpStatus.NOT_FOUND, "there is no job '" + Limits.clip(id) + "'");
  }

  private Jobs jobs(Call call) {
    String name = call.find(NAME);
    if (name != null) {
      awaitNamed(name);
    }
    var query =
        new JobQuery(
            call.find(TEAM),
            call.find(USER),
            name,
            call.find(NODE),
            states(call, JobState.class),
            call.text(SEARCH, "").strip(),
            Names.parse(JobQuery.Order.class, "order", call.text(ORDER, "newest")));
    return new Jobs(
        query.page(cluster.pools(call), call.find(CURSOR), call.limit()),
        cluster.view().freshness());
  }

  private Job job(Call call) {
    return job(call, call.http().pathParam("id"));
  }

  private Job job(Call call, String id) {
    PoolMirror pool = cluster.poolOf(call, id);
    JobQuery.Row row = pool.job(id).map(status -> JobQuery.Row.of(pool, status)).orElse(null);
    // The journal may be read less far than the status, and then tells of an earlier job of this
    // id.
    Optional<JobRecords.Known> known =
        cluster
            .known(pool.name(), id)
            .filter(job -> row == null || job.submittedMs() >= row.job().getSubmittedMs());
    JobDetails details;
    if (known.isPresent()) {
      details = known.get().details();
    } else if (row == null) {
      throw unknown(id);
    } else {
      details =
          cluster.onlyLooks()
              ? new JobDetails(null, "this page has no login", List.of())
              : JobDetails.read(cluster.connection(), pool.name(), row.job());
    }
    JobSpec spec = details.spec();
    boolean shown = spec != null && call.login().mayRead(spec.getTeam(), spec.getUser());
    return new Job(
        row,
        shown || spec == null ? details : new JobDetails(null, NOT_YOURS, details.attempts()),
        shown
            ? Likeness.of(Wire.JOB_SPEC.fromAvro(requireNonNull(spec))).text("team", "directory")
            : "",
        known.map(JobRecords.Known::account).orElse(null),
        row != null && call.login().mayChange(row.job().getTeam(), row.job().getUser()),
        cluster.view().freshness());
  }

  private Nodes nodes(Call call) {
    Set<NodeState> states = states(call, NodeState.class);
    Function<Node, String> key = node -> node.pool + "/" + node.node.getName();
    int limit = call.limit();
    List<Node> found =
        cluster.pools(call).stream()
            .flatMap(pool -> pool.state().nodes().stream().map(node -> new Node(pool.name(), node)))
            .filter(
                node ->
                    (states.isEmpty() || states.contains(node.node.getState()))
                        && call.text(NODE, node.node.getName()).equals(node.node.getName()))
            .filter(node -> key.apply(node).compareTo(call.text(CURSOR, "")) > 0)
            .sorted(Comparator.comparing(key))
            .limit(limit + 1L)
            .toList();
    return found.size() > limit
        ? new Nodes(
            found.subList(0, limit), key.apply(found.get(limit - 1)), cluster.view().freshness())
        : new Nodes(found, null, cluster.view().freshness());
  }

  private Pools pools() {
    long nowMs = System.currentTimeMillis();
    return new Pools(
        cluster.view().pools().stream()
            .flatMap(
                pool ->
                    pool.state().summary().stream()
                        .map(
                            summary ->
                                new Pool(pool.name(), summary, pool.state().warnings(nowMs))))
            .toList(),
        cluster.view().freshness());
  }

  private Statuses statuses(Call call) {
    String name = call.find(NAME);
    if (name != null && !name.isEmpty()) {
      awaitNamed(name);
    }
    List<Status> all = new ArrayList<>();
    for (PoolMirror pool : cluster.view().pools()) {
      (name == null ? pool.jobs() : pool.named(name))
          .stream()
              .sorted(Comparator.comparing(status -> status.getJob().getId()))
              .forEach(all::add);
      pool.allButJobs().stream()
          .filter(status -> name == null || status.getNode() == null)
          .forEach(all::add);
    }
    return new Statuses(all);
  }

  private void awaitNamed(String name) {
    cluster.having(cluster.view()::pools, name);
  }

  private static <E extends Enum<E>> Set<E> states(Call call, Class<E> type) {
    return call.states().stream()
        .map(state -> Names.parse(type, "state", state))
        .collect(Collectors.toCollection(() -> EnumSet.noneOf(type)));
  }
}
