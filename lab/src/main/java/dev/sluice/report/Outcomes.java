package dev.sluice.report;

import static java.util.Comparator.comparingDouble;

import dev.sluice.account.Figures;
import dev.sluice.account.JobAccount;
import dev.sluice.account.Waits;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How jobs fared: the distributions of their times, and each team's figures. */
record Outcomes(
    Spread jct, Spread firstStart, List<Spread> jctBySize, List<Team> teams, int teamsLeftOut) {
  private static final int POINTS = 1000;
  private static final int MOST_TEAMS = 50;

  /** Ascending: every job's time, or those at evenly spaced ranks. */
  record Spread(String name, int jobs, List<Long> timesMs) {
    static Spread of(String name, LongStream timesMs) {
      long[] sorted = timesMs.sorted().toArray();
      long points = Math.min(POINTS, sorted.length);
      return new Spread(
          name,
          sorted.length,
          LongStream.rangeClosed(1, points)
              .mapToObj(i -> sorted[(int) (i * sorted.length / points) - 1])
              .toList());
    }
  }

  record Team(String name, Figures figures, @Nullable Waits unfinished) {}

  static Outcomes of(List<JobAccount> jobs) {
    List<JobAccount> finished = jobs.stream().filter(JobAccount::hasJct).toList();
    List<Team> teams =
        jobs.stream()
            .collect(
                Collectors.groupingBy(job -> job.spec().team(), TreeMap::new, Collectors.toList()))
            .entrySet()
            .stream()
            .map(
                team ->
                    new Team(
                        team.getKey(),
                        Figures.of(Map.of(), team.getValue(), 0),
                        Waits.soFar(team.getValue())))
            .sorted(comparingDouble(team -> -team.figures.heldGpuS()))
            .toList();
    return new Outcomes(
        Spread.of("all sizes", finished.stream().mapToLong(JobAccount::jctMs)),
        Spread.of(
            "all sizes",
            jobs.stream()
                .filter(job -> job.firstStartMs() >= 0)
                .mapToLong(job -> job.firstStartMs() - job.eligibleMs())),
        Stream.of(Size.values())
            .map(
                size ->
                    Spread.of(
                        size.label,
                        finished.stream()
                            .filter(job -> Size.of(job) == size)
                            .mapToLong(JobAccount::jctMs)))
            .filter(spread -> spread.jobs > 0)
            .toList(),
        teams.stream().limit(MOST_TEAMS).toList(),
        Math.max(0, teams.size() - MOST_TEAMS));
  }
}
