package dev.sluice.chaos;

import dev.sluice.cluster.JobSpec;
import dev.sluice.fleet.Fleet;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.RandomPool;
import dev.sluice.fleet.Timers;
import dev.sluice.message.JobEvent;
import dev.sluice.pipeline.Gate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws a run's jobs, and sends each when its time comes. */
record Submitter(Timers timers, Broker broker, Dice dice, Fleet fleet, Referee referee) {
  /** Single jobs, whose ids it returns, and perhaps a pipeline and a service. */
  List<String> plan(RandomPool draws, long withinMs) {
    List<String> jobs =
        IntStream.range(0, 8 + dice.random.nextInt(dice.pick(List.of(12, 24, 48))))
            .mapToObj(i -> "j" + i)
            .toList();
    long burstMs = dice.random.nextLong(withinMs);
    Map<String, Long> submitsMs = new LinkedHashMap<>();
    for (String job : jobs) {
      long atMs = dice.random.nextBoolean() ? burstMs : dice.random.nextLong(withinMs);
      List<String> earlier =
          Stream.concat(
                  Stream.of(RandomPool.GROUP),
                  submitsMs.keySet().stream()
                      .filter(other -> submitsMs.getOrDefault(other, 0L) <= atMs))
              .toList();
      JobSpec spec = draws.job();
      boolean isRigid = spec.minWorkers() == spec.maxWorkers() && spec.bag() == null;
      submit(
          new JobEvent.Submit(
              job,
              "",
              JobBuilder.like(spec)
                  .gate(dice.random.nextInt(4) == 0 ? draws.gate(earlier) : Gate.OPEN)
                  .awaitsMembers(isRigid && dice.random.nextInt(10) == 0)
                  .build()),
          atMs);
      submitsMs.put(job, atMs);
    }
    if (dice.random.nextInt(3) == 0) {
      submit(pipeline(draws), dice.random.nextLong(withinMs));
    }
    if (dice.random.nextInt(3) == 0) {
      submit(
          new JobEvent.Submit(Operator.SERVICE + "-0", "", draws.replica(Operator.SERVICE)),
          dice.random.nextLong(withinMs / 3));
    }
    return jobs;
  }

  /** That policy compacts a job only while more than ten wait, which chance too seldom brings. */
  void crowdAnElasticJob() {
    submit(
        new JobEvent.Submit(
            "wide", "", JobBuilder.workers(2).between(1, 3).takesMs(120_000).build()),
        0);
    for (int i = 0; i < 24; i++) {
      submit(
          new JobEvent.Submit("crowd" + i, "", JobBuilder.gpus(2).takesMs(3000).build()), 35_000);
    }
  }

  /** An array, a second that follows it index by index, and a job that follows all of that. */
  private JobEvent.Submission pipeline(RandomPool draws) {
    List<Integer> indexes = List.of(0, 1 + dice.random.nextInt(3));
    String team = dice.pick(RandomPool.TEAMS);
    Function<List<String>, JobSpec> after =
        names -> JobBuilder.like(draws.job()).team(team).gate(Gate.after(names)).build();
    return new JobEvent.SubmitAll(
        "first",
        "",
        List.of(
            new JobEvent.Part("first", after.apply(List.of()), indexes),
            new JobEvent.Part("second", after.apply(List.of("first-" + JobSpec.INDEX)), indexes),
            new JobEvent.Part("last", after.apply(List.of("second")), List.of())));
  }

  private void submit(JobEvent.Submission submission, long atMs) {
    for (JobEvent.Submit job : submission.jobs()) {
      fleet.expect(job.job(), job.spec());
      referee.sent(job.job());
    }
    timers.after(
        atMs,
        () -> {
          do {
            broker.send(submission);
          } while (dice.strikes(Fault.MESSAGE_REPEATED, 0.1));
        });
  }
}
