package dev.sluice.server.api;

import static dev.sluice.server.api.Parameter.POOL;
import static dev.sluice.server.api.Parameter.REASON;
import static dev.sluice.server.api.Parameter.TIMEOUT;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.client.HttpGateway.Answers;
import dev.sluice.client.HttpGateway.Requests;
import dev.sluice.client.Json;
import dev.sluice.client.PlainJson;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.schema.Control;
import dev.sluice.schema.ControlKind;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.Outcome;
import dev.sluice.server.login.Login.Role;
import dev.sluice.server.view.PoolMirror;
import dev.sluice.submit.JobDescription;
import dev.sluice.submit.JobOptions;
import dev.sluice.submit.JobYaml;
import dev.sluice.submit.Submission;
import dev.sluice.submit.Submitter;
import io.javalin.http.HttpStatus;
import java.io.CharConversionException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** The routes that ask something of the scheduler. */
final class ChangeRoutes {
  /** {@code ids} are of jobs and arrays, and {@code jobs} counts all their jobs. */
  record Submitted(String id, List<String> ids, int jobs, String pool, List<Answer> answers) {}

  /** {@code team} chooses among groups of one name. */
  record Brake(@Nullable String reason, @Nullable String team) {}

  record Retry(
      @Nullable String reason,
      @Nullable String team,
      @Nullable Boolean failed,
      @Nullable Boolean alone) {}

  record Signal(@Nullable String reason, @Nullable String team, @Nullable String signal) {}

  record Update(
      @Nullable String reason,
      @Nullable String team,
      @Nullable Integer priority,
      @Nullable String timeLimit,
      @Nullable Integer replicas) {}

  record Devices(@Nullable String reason, @Nullable List<String> devices) {}

  record Why(@Nullable String reason) {}

  private final Cluster cluster;
  private final Authority authority;

  ChangeRoutes(Cluster cluster) {
    this.cluster = cluster;
    this.authority = new Authority(cluster);
  }

  List<Route> routes() {
    return List.of(
        Route.post(
            "/jobs",
            Role.USER,
            "Submits a job, an array or several jobs, with the keys of a job file. Under the same `id`, or the same Idempotency-Key header, it makes them once.",
            JobDescription.class,
            Submitted.class,
            this::submit,
            POOL,
            REASON,
            TIMEOUT),
        brake("cancel", "Ends a job, or all of a group.", JobEventKind.END),
        brake("hold", "Stops a job, and keeps it waiting until it is released.", JobEventKind.HOLD),
        brake("release", "Lets a held job run again.", JobEventKind.UNHOLD),
        brake("requeue", "Stops a job, and puts it back in line.", JobEventKind.REQUEUE),
        ofJob(
            "retry",
            "Runs ended jobs again.",
            Retry.class,
            body ->
                event(JobEventKind.RETRY, body.reason, body.team)
                    .setFailedOnly(Boolean.TRUE.equals(body.failed))
                    .setAlone(Boolean.TRUE.equals(body.alone))),
        ofJob(
            "signal",
            "Sends a signal, by default USR1.",
            Signal.class,
            body ->
                event(JobEventKind.SIGNAL, body.reason, body.team)
                    .setSignal(JobOptions.signal(requireNonNullElse(body.signal, "USR1")))),
        ofJob(
            "update",
            "Changes a job's priority or time limit, or a service's replicas.",
            Update.class,
            body ->
                event(JobEventKind.UPDATE, body.reason, body.team)
                    .setPriority(body.priority)
                    .setReplicas(body.replicas)
                    .setTimeLimitMs(body.timeLimit == null ? null : Spans.parseMs(body.timeLimit))),
        ofNode("drain", "Keeps new work off a node, or some of its devices.", ControlKind.DRAIN),
        ofNode("undrain", "Puts them back in service.", ControlKind.UNDRAIN),
        ofNode("retire", "Forgets a silent node.", ControlKind.RETIRE),
        pausing("pause", "Stops a pool from starting or displacing anything.", "on"),
        pausing("resume", "Lets it schedule again.", "off"),
        Route.post(
            "/requests",
            Role.USER,
            "Sends records of the jobs topic, as the commands do. Each gets its answer, also a refusal.",
            Requests.class,
            Answers.class,
            call -> new Answers(authority.send(call, events(call))),
            TIMEOUT),
        Route.post(
            "/orders",
            Role.OPERATOR,
            "Sends a record of the control topic, such as settings or a reservation. It gets its answer, also a refusal.",
            Control.class,
            Answers.class,
            call ->
                new Answers(
                    List.of(
                        authority.send(
                            call,
                            PlainJson.REQUESTS.read(call.body(JsonNode.class), Control.class)))),
            TIMEOUT));
  }

  private Submitted submit(Call call) throws IOException {
    List<JobDescription> jobs;
    try (JsonParser json = Json.MAPPER.createParser(call.bytes())) {
      jobs = JobYaml.read("the body", json);
    } catch (CharConversionException e) {
      throw new BadInputException("the body is not UTF-8", e);
    }
    String key =
        requireNonNullElse(call.http().header("Idempotency-Key"), UUID.randomUUID().toString());
    AtomicInteger count = new AtomicInteger();
    String user = call.login().user();
    Submitter submitter =
        new Submitter(
            user,
            "",
            "",
            System.currentTimeMillis(),
            () ->
                DigestUtils.sha256Hex(user + "\n" + key + "\n" + count.getAndIncrement())
                    .substring(0, 12));
    Submission submission = Submission.of(jobs, submitter);
    String pool = cluster.pool(call);
    JobEvent template =
        event(JobEventKind.SUBMIT, call.find(REASON), null).setPool(pool).setJob("").build();
    // An array goes whole, so that a server which dies leaves no part of one.
    boolean single = submission.jobs().equals(submission.names());
    List<Answer> answers =
        Authority.agreed(
            authority.send(
                call, single ? submission.events(template) : List.of(submission.whole(template))));
    call.http()
        .status(answers.get(0).verdict() == Verdict.ACCEPTED ? HttpStatus.CREATED : HttpStatus.OK);
    return new Submitted(
        submission.names().get(0), submission.names(), submission.jobs().size(), pool, answers);
  }

  private static List<JobEvent> events(Call call) throws IOException {
    JsonNode events = call.body(JsonNode.class).path("events");
    Limits.check(
        events.isArray() && events.size() <= 1000, "events must be a list of at most 1000");
    return events
        .valueStream()
        .map(event -> PlainJson.REQUESTS.read(event, JobEvent.class))
        .toList();
  }

  private Route brake(String name, String summary, JobEventKind kind) {
    return ofJob(
        name,
        summary,
        Brake.class,
        body ->
            event(kind, body.reason, body.team)
                .setOutcome(kind == JobEventKind.END ? Outcome.CANCELLED : null));
  }

  private <B> Route ofJob(
      String name, String summary, Class<B> body, Function<B, JobEvent.Builder> event) {
    return Route.post(
        "/jobs/{id}/" + name,
        Role.USER,
        summary,
        body,
        Answers.class,
        call -> {
          JobEvent.Builder asked = event.apply(call.body(body));
          String id = call.http().pathParam("id");
          PoolMirror pool = cluster.poolOf(call, id);
          if (!pool.has(id)) {
            throw JobRoutes.unknown(id);
          }
          return new Answers(
              Authority.agreed(
                  authority.send(call, List.of(asked.setPool(pool.name()).setJob(id).build()))));
        },
        POOL,
        TIMEOUT);
  }

  private Route ofNode(String name, String summary, ControlKind kind) {
    return Route.post(
        "/nodes/{name}/" + name,
        Role.OPERATOR,
        summary,
        Devices.class,
        Answers.class,
        call -> {
          Devices body = call.body(Devices.class);
          Limits.check(
              body.devices == null || body.devices.stream().allMatch(Objects::nonNull),
              "devices must be a list of UUIDs");
          return order(
              call,
              cluster.pool(call),
              body.reason,
              Control.newBuilder()
                  .setKind(kind)
                  .setNode(call.http().pathParam("name"))
                  .setDevices(requireNonNullElse(body.devices, List.of())));
        },
        POOL,
        TIMEOUT);
  }

  private Route pausing(String name, String summary, String paused) {
    return Route.post(
        "/pools/{name}/" + name,
        Role.OPERATOR,
        summary,
        Why.class,
        Answers.class,
        call ->
            order(
                call,
                cluster.requirePool(call.http().pathParam("name")),
                call.body(Why.class).reason,
                Control.newBuilder()
                    .setKind(ControlKind.CONFIGURE)
                    .setSet(Map.of(Settings.PAUSED.key(), paused))),
        TIMEOUT);
  }

  private Answers order(Call call, String pool, @Nullable String reason, Control.Builder order) {
    return new Answers(
        Authority.agreed(
            List.of(
                authority.send(
                    call, order.setPool(pool).setReason(requireNonNullElse(reason, "")).build()))));
  }

  private static JobEvent.Builder event(
      JobEventKind kind, @Nullable String reason, @Nullable String team) {
    return JobEvent.newBuilder()
        .setKind(kind)
        .setReason(requireNonNullElse(reason, ""))
        .setTeam(requireNonNullElse(team, ""));
  }
}
