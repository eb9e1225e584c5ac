package dev.sluice.report;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.sluice.account.Figures;
import dev.sluice.account.JobAccount;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who gains and who loses between several runs.
 *
 * @param ranked whether the runs are of the same jobs, so that one may be called best
 * @param unchanged the simulation with nothing changed, where the runs are what-ifs
 * @param missS a difference up to this is none
 * @param cohorts all the jobs that have a completion time in every run, then those by size, length
 *     and team
 */
record Contrast(boolean ranked, @Nullable Figures unchanged, double missS, List<Cohort> cohorts) {
  private static final int MOST_TEAMS = 12;

  /** {@code runs} says how these jobs fared in each. */
  record Cohort(String name, int jobs, List<Fate> runs) {}

  /** So many ended sooner and later than in the first run. */
  record Fate(double meanJctS, long sooner, long later) {}

  private enum Length {
    SHORT("up to 10 minutes"),
    HOURS("more than 10 minutes and up to 6 hours"),
    LONG("more than 6 hours");

    final String label;

    Length(String label) {
      this.label = label;
    }

    static Length of(JobAccount job) {
      return job.durationMs() <= 600_000 ? SHORT : job.durationMs() <= 21_600_000 ? HOURS : LONG;
    }
  }

  /** Each of {@code sides} has the same finished jobs, in the same order. */
  static Contrast of(
      boolean ranked, @Nullable Figures unchanged, double missS, List<List<JobAccount>> sides) {
    Sides jobs = new Sides(sides, missS);
    List<Cohort> cohorts = new ArrayList<>(jobs.by(job -> "", all -> "all jobs"));
    cohorts.addAll(ifSeveral(jobs.by(Size::of, size -> "jobs of " + size.label)));
    cohorts.addAll(ifSeveral(jobs.by(Length::of, length -> "jobs that run " + length.label)));
    ifSeveral(
            jobs.by(
                job -> job.spec().team(),
                team -> team.isEmpty() ? "jobs of no team" : "jobs of team " + team))
        .stream()
        .sorted(comparingInt(cohort -> -cohort.jobs))
        .limit(MOST_TEAMS)
        .forEachOrdered(cohorts::add);
    return new Contrast(ranked && !cohorts.isEmpty(), unchanged, missS, cohorts);
  }

  /** The cohorts that fare worse in one run than in another, the largest first. */
  List<Cohort> losers(int run, int other) {
    return cohorts.stream()
        .skip(1)
        .filter(cohort -> cohort.runs.get(run).meanJctS - cohort.runs.get(other).meanJctS > missS)
        .sorted(comparingInt(cohort -> -cohort.jobs))
        .toList();
  }

  private static List<Cohort> ifSeveral(List<Cohort> cohorts) {
    return cohorts.size() > 1 ? cohorts : List.of();
  }

  private record Sides(List<List<JobAccount>> sides, double missS) {
    /** A job is classed as it was in the first run. */
    <K extends Comparable<K>> List<Cohort> by(
        Function<JobAccount, K> key, Function<K, String> name) {
      List<JobAccount> first = sides.get(0);
      return IntStream.range(0, first.size())
          .filter(at -> sides.stream().allMatch(side -> side.get(at).hasJct()))
          .boxed()
          .collect(groupingBy(at -> key.apply(first.get(at)), TreeMap::new, toList()))
          .entrySet()
          .stream()
          .map(
              group ->
                  new Cohort(
                      name.apply(group.getKey()),
                      group.getValue().size(),
                      sides.stream().map(side -> fate(side, group.getValue())).toList()))
          .toList();
    }

    private Fate fate(List<JobAccount> side, Collection<Integer> positions) {
      List<Double> delaysS =
          positions.stream()
              .map(at -> (side.get(at).jctMs() - sides.get(0).get(at).jctMs()) / 1000.0)
              .toList();
      return new Fate(
          requireNonNull(
              Figures.of(Map.of(), positions.stream().map(side::get).toList(), 0).meanJctS()),
          delaysS.stream().filter(delayS -> delayS < -missS).count(),
          delaysS.stream().filter(delayS -> delayS > missS).count());
    }
  }
}
