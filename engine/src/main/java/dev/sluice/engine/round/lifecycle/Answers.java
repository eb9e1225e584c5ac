package dev.sluice.engine.round.lifecycle;

import dev.sluice.cluster.Heartbeat;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** Answers requests, and does at once what an accepted one calls for. */
public final class Answers {
  private final Pool pool;
  private final Consumer<Decision> decide;
  private final Retries retries;
  private final Services services;

  public Answers(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
    retries = new Retries(pool, decide);
    services = new Services(pool, decide);
  }

  public void answer(Entry.Request request) {
    if (request instanceof Entry.Control control) {
      new Orders(pool, decide).answer(control.origin(), control.control());
    } else if (request instanceof Entry.Job entry
        && entry.event() instanceof JobEvent.Submission submission) {
      decide.accept(new Submissions(pool, entry, submission).answer());
    } else if (request instanceof Entry.Job entry
        && entry.event() instanceof JobEvent.Command command) {
      answer(entry, command);
    }
  }

  private void answer(Entry.Job entry, JobEvent.Command command) {
    List<Job> jobs =
        command instanceof JobEvent.Retry retry
            ? retries.named(entry.team(), retry)
            : pool.subjects(entry.team(), command);
    Job named = pool.findJob(command.job());
    String id = command.job();
    List<String> teams =
        jobs.stream().map(job -> "'" + job.spec().team() + "'").distinct().toList();
    Optional<String> problem =
        jobs.isEmpty() ? Optional.empty() : problem(entry.team(), command, jobs);
    if (teams.size() > 1 && pool.teams().areConfigured()) {
      decide.accept(
          new Decision.Reject(
              id,
              "",
              entry.origin(),
              "the teams "
                  + Words.some(teams)
                  + " each have a group of that name; choose with --team"));
    } else if (command instanceof JobEvent.Retry retry) {
      retries.answer(entry.origin(), retry, jobs);
    } else if (problem.isPresent()) {
      decide.accept(new Decision.Reject(id, "", entry.origin(), problem.get()));
    } else if (command instanceof JobEvent.Ready
        && !jobs.isEmpty()
        && jobs.stream().noneMatch(job -> job.barrier().cause() == Cause.INCOMPLETE)) {
      decide.accept(
          new Decision.Ignore(id, "", entry.origin(), "it does not wait for its members"));
    } else if (!jobs.isEmpty()) {
      String reason = signed(describe(command), command.sender(), command.reason());
      decide.accept(new Decision.Accept(id, "", entry.origin(), reason));
      jobs.forEach(job -> carryOut(command, job, reason));
      if (command instanceof JobEvent.Update update && update.replicas() != null) {
        services.scale(jobs, update.replicas(), reason);
      }
    } else if (named == null) {
      decide.accept(
          new Decision.Reject(
              id,
              "",
              entry.origin(),
              "no such job, and no group of that name with unfinished jobs"));
    } else if (!named.isOpenTo(entry.team())) {
      decide.accept(
          new Decision.Reject(
              id, "", entry.origin(), "the job is not one of team " + entry.team()));
    } else {
      decide.accept(
          new Decision.Ignore(
              id,
              "",
              entry.origin(),
              named.hasEnded()
                  ? "the job has ended already"
                  : "attempt " + command.attempt() + " is not the job's latest"));
    }
  }

  private Optional<String> problem(String topicTeam, JobEvent.Command command, List<Job> jobs) {
    if (command instanceof JobEvent.Unhold
        && !topicTeam.isEmpty()
        && jobs.stream().anyMatch(Job::isHeldByOperator)) {
      return Optional.of("an operator has put it on hold, and only an operator can release it");
    }
    if (command instanceof JobEvent.Signal) {
      return jobs.stream().noneMatch(Job::isStarted)
          ? Optional.of("it is not running")
          : jobs.stream()
              .flatMap(job -> job.started().stream())
              .map(Worker::node)
              .filter(node -> !node.heartbeat().features().contains(Heartbeat.SIGNALS))
              .findFirst()
              .map(node -> node.name() + " has an agent that cannot pass on signals");
    }
    if (command instanceof JobEvent.Update update) {
      if (update.isProtected() != null && !topicTeam.isEmpty()) {
        return Optional.of("a team cannot protect its own jobs");
      }
      if (update.replicas() != null) {
        return services.problem(command.job(), jobs, update.replicas());
      }
    }
    return Optional.empty();
  }

  private void carryOut(JobEvent.Command command, Job job, String reason) {
    if (command instanceof JobEvent.End end) {
      decide.accept(
          new Decision.Finish(job.id(), Worker.ids(job.started()), end.outcome(), reason));
      return;
    }
    if ((command instanceof JobEvent.Hold || command instanceof JobEvent.Requeue)
        && job.isAdmitted()) {
      decide.accept(
          job.isStarted()
              ? new Decision.Requeue(job.id(), Worker.ids(job.started()), Cause.OPERATOR, reason)
              : new Decision.Unreserve(job.id(), reason));
    }
    if (command instanceof JobEvent.Signal signal && job.isStarted()) {
      decide.accept(new Decision.Signal(job.id(), signal.signal(), Cause.OPERATOR, reason));
    }
    if (command instanceof JobEvent.Hold) {
      decide.accept(new Decision.Wait(job.id(), Cause.HELD, reason));
    }
  }

  private static String describe(JobEvent.Command command) {
    if (command instanceof JobEvent.End end) {
      return end.outcome() == Outcome.CANCELLED
          ? "cancelled"
          : "reported as " + Names.of(end.outcome());
    }
    if (command instanceof JobEvent.Update update) {
      StringJoiner changes = new StringJoiner(" and ", "given ", "");
      if (update.priority() != null) {
        changes.add("priority " + update.priority());
      }
      if (update.timeLimitMs() != null) {
        changes.add(
            update.timeLimitMs() == 0
                ? "no time limit"
                : "a time limit of " + Spans.format(update.timeLimitMs()));
      }
      if (update.isProtected() != null) {
        changes.add(update.isProtected() ? "protection" : "no protection");
      }
      if (update.replicas() != null) {
        changes.add(update.replicas() + (update.replicas() == 1 ? " replica" : " replicas"));
      }
      return changes.toString();
    }
    if (command instanceof JobEvent.Signal signal) {
      return "sent " + signal.signal();
    }
    if (command instanceof JobEvent.Ready) {
      return "told that its members are back";
    }
    return command instanceof JobEvent.Hold
        ? "held"
        : command instanceof JobEvent.Unhold ? "released from hold" : "requeued";
  }

  static String signed(String what, String sender, String why) {
    return Limits.clip(
        what + (sender.isEmpty() ? "" : " by " + sender) + (why.isEmpty() ? "" : ": " + why));
  }
}
