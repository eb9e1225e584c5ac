package dev.sluice.bench;

import dev.sluice.cluster.Shape;
import dev.sluice.config.Limits;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.message.JobEvent;
import dev.sluice.pipeline.Gate;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A benchmark's cluster and traffic. Every job is one worker of one GPU.
 *
 * @param waiting how many jobs wait once the cluster is full; 0 to leave it nearly empty
 * @param ratePerS arrivals a second, and as many exits
 */
public record Load(int nodes, int gpus, int teams, int waiting, int ratePerS, int seconds) {
  private static final Shape WORKER = new Shape(1, Shape.WHOLE, 0, 1000, 1024, List.of(), Map.of());

  public Load {
    Limits.range("--teams", teams, 0, 100);
    Limits.range("--waiting", waiting, 0, 1_000_000);

    Limits.range("--rate", ratePerS, 1, 10_000);
    Limits.range("--seconds", seconds, 1, 3600);
  }

  int totalGpus() {
    return nodes * gpus;
  }

  /** The teams have equal guarantees, which add up to the cluster. */
  public Map<String, String> teamSettings() {
    return IntStream.range(0, teams)
        .boxed()
        .collect(
            Collectors.toMap(
                team -> "teams.t" + team + ".guarantee",
                team -> Integer.toString(totalGpus() / teams)));
  }

  JobEvent.Submit job(long number) {
    JobBuilder job = JobBuilder.workers(1).each(WORKER).team(team(number));
    return new JobEvent.Submit("j" + number, "bench", job.build());
  }

  /** A held job, and then chains of ten that hang on it. */
  JobEvent.Submit gatedJob(int number) {
    Gate gate =
        number == 0
            ? new Gate(List.of(), 0, true, false)
            : Gate.after(List.of("g" + (number % 10 == 1 ? 0 : number - 1)));
    return new JobEvent.Submit(
        "g" + number, "bench", JobBuilder.like(job(number).spec()).gate(gate).build());
  }

  /**
   * As {@link #job}, but with a length of one to two days, which a policy may be told. An elastic
   * one asks for one or two workers, and can use up to four.
   */
  JobEvent.Submit longJob(long number, boolean elastic) {
    JobBuilder job =
        elastic
            ? JobBuilder.workers(1 + (int) (number % 2))
                .between(1, 4)
                .scaling(0.5 + number % 10 / 20.0)
            : JobBuilder.workers(1);
    job.each(WORKER).team(team(number)).takesMs(86_400_000 + number * 7919 % 86_400_000);
    return new JobEvent.Submit("j" + number, "bench", job.build());
  }

  private String team(long number) {
    return teams == 0 ? "" : "t" + number % teams;
  }
}
