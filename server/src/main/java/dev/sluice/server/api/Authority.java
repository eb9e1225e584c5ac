package dev.sluice.server.api;

import dev.sluice.client.Requester;
import dev.sluice.client.Requester.Answer;
import dev.sluice.client.Requester.Verdict;
import dev.sluice.client.StatusView;
import dev.sluice.config.Limits;
import dev.sluice.config.Topic;
import dev.sluice.schema.Control;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.Outcome;
import dev.sluice.schema.Part;
import dev.sluice.server.login.Login;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Every change passes through here, where the login decides who asks and what it may touch. */
final class Authority {
  private static final Set<JobEventKind> FOR_USERS =
      EnumSet.of(
          JobEventKind.END,
          JobEventKind.UPDATE,
          JobEventKind.HOLD,
          JobEventKind.UNHOLD,
          JobEventKind.REQUEUE,
          JobEventKind.SIGNAL,
          JobEventKind.RETRY);

  private final Cluster cluster;

  Authority(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Nothing is sent unless all is allowed. The answers are in the order of the events. */
  List<Answer> send(Call call, List<JobEvent> events) {
    List<Answer> answers = new ArrayList<>();
    Map<String, List<Integer>> byTopic = new LinkedHashMap<>();
    for (JobEvent event : events) {
      Optional<String> team = sign(call.login(), event);
      team.ifPresent(
          name ->
              byTopic
                  .computeIfAbsent(
                      Requester.topicOf(cluster.deployment(), name), topic -> new ArrayList<>())
                  .add(answers.size()));
      answers.add(
          new Answer(
              event.getJob(),
              Verdict.REFUSED,
              event.getKind() == JobEventKind.RETRY
                  ? "the pool remembers no such job or group"
                  : "no such job, and no group of that name with unfinished jobs",
              -1,
              ""));
    }
    byTopic.forEach(
        (topic, positions) -> {
          Iterator<Answer> given =
              cluster
                  .ask(topic, positions.stream().map(events::get).toList(), call.patience())
                  .iterator();
          positions.forEach(position -> answers.set(position, given.next()));
        });
    return answers;
  }

  Answer send(Call call, Control order) {
    order.setSender(call.login().user());
    return cluster
        .ask(cluster.deployment().topic(Topic.CONTROL), List.of(order), call.patience())
        .get(0);
  }

  /** Throws unless the scheduler has agreed to all. */
  static List<Answer> agreed(List<Answer> answers) {
    for (Answer answer : answers) {
      if (answer.verdict() == Verdict.REFUSED) {
        throw new Problem(
            HttpStatus.UNPROCESSABLE_CONTENT, answer.subject() + ": " + answer.reason(), answers);
      }
      if (answer.verdict() == Verdict.UNANSWERED) {
        throw new Problem(
            HttpStatus.GATEWAY_TIMEOUT,
            "No scheduler answered in time. The request is stored in Kafka, and will be decided when one runs.",
            answers);
      }
    }
    return answers;
  }

  /** Returns the team for which it goes, or nothing if it is about no job that is known. */
  private Optional<String> sign(Login login, JobEvent event) {
    event.setSender(login.user());
    cluster.requirePool(event.getPool());
    if (event.getKind() == JobEventKind.SUBMIT || event.getKind() == JobEventKind.SUBMIT_ALL) {
      List<String> teams =
          Stream.concat(
                  Stream.ofNullable(event.getSpec()), event.getParts().stream().map(Part::getSpec))
              .map(spec -> own(login, spec))
              .distinct()
              .toList();
      Limits.check(
          teams.size() <= 1 || login.is(Login.Role.OPERATOR),
          "jobs that are submitted together must be of one team");
      return Optional.of(teams.size() == 1 ? teams.get(0) : "");
    }
    if (login.is(Login.Role.OPERATOR)) {
      return Optional.of(event.getTeam());
    }
    Problem.forbidUnless(
        FOR_USERS.contains(event.getKind())
            && event.getIsProtected() == null
            && (event.getOutcome() == null || event.getOutcome() == Outcome.CANCELLED),
        "only an operator may ask that");
    Optional<String> team = teamOfOwnJobs(login, event);
    team.ifPresent(event::setTeam);
    return team;
  }

  private static String own(Login login, JobSpec spec) {
    spec.setUser(login.user());
    if (spec.getTeam().isEmpty() && !login.teams().isEmpty()) {
      Limits.check(
          login.teams().size() == 1,
          "you are in the teams "
              + String.join(", ", login.teams())
              + "; name one as the job's team");
      spec.setTeam(login.teams().get(0));
    }
    Problem.forbidUnless(
        login.mayRead(spec.getTeam(), login.user()),
        login.user() + " is not in team '" + spec.getTeam() + "'");
    return spec.getTeam();
  }

  /**
   * The scheduler confines the request to the team. A job of its id goes before a group of its
   * name, there as here.
   */
  private Optional<String> teamOfOwnJobs(Login login, JobEvent event) {
    List<JobStatus> named = cluster.named(cluster.view().pool(event.getPool()), event.getJob());
    if (named.isEmpty()) {
      return Optional.empty();
    }
    List<String> teams =
        named.stream()
            .filter(job -> login.mayChange(job.getTeam(), job.getUser()))
            .map(JobStatus::getTeam)
            .filter(team -> event.getTeam().isEmpty() || event.getTeam().equals(team))
            .distinct()
            .toList();
    Problem.forbidUnless(!teams.isEmpty(), event.getJob() + " is not your job");
    Limits.check(
        teams.size() == 1, "several of your teams have a group of that name; choose a team");
    String team = teams.get(0);
    Problem.forbidUnless(
        named.stream()
            .filter(job -> team.isEmpty() || team.equals(job.getTeam()))
            .filter(job -> event.getKind() == JobEventKind.RETRY || !StatusView.isFinished(job))
            .allMatch(job -> login.mayChange(job.getTeam(), job.getUser())),
        "others have jobs in the group " + event.getJob() + " too; name your own");
    return Optional.of(team);
  }
}
