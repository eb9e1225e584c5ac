package dev.sluice.whatif;

import dev.sluice.account.Accounts;
import dev.sluice.account.Figures;
import dev.sluice.account.JobAccount;
import dev.sluice.config.Spans;
import dev.sluice.sim.Trial;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What happened beside what might have, over the same jobs: those that ended on every side.
 *
 * @param unchanged the simulation with nothing changed, which shows how far simulations of this
 *     history can be trusted
 * @param unfinished jobs that are left out because they had not ended when the history did
 * @param neverEnded jobs that are left out because some simulation could not run them
 */
public record Comparison(
    Side actual, Side unchanged, List<Side> whatifs, int unfinished, int neverEnded) {
  /**
   * The figures say how many jobs arrived and how many finished. All else in them is of the jobs
   * compared.
   *
   * @param jobs those compared, in the same order on every side
   * @param neverEnded how many that really ended it could not run
   */
  public record Side(Figures figures, List<JobAccount> jobs, int neverEnded) {}

  /** What a what-if shows about the mean completion time. */
  public enum Verdict {
    BETTER,
    WORSE,
    /** The difference is no larger than the unchanged simulation's miss. */
    NO_DIFFERENCE,
    /** It cannot run some jobs that really ran, so its figures flatter it. */
    LEAVES_JOBS_OUT,
    NOTHING_TO_COMPARE
  }

  /**
   * A simulation runs on past the history's end, so that a job which it delays is not lost from the
   * figures.
   */
  static Comparison of(
      Trial actual,
      Map<String, JobAccount> arrived,
      Predicate<JobAccount> isOver,
      long endMs,
      Trial unchanged,
      List<Trial> whatifs) {
    List<Trial> trials = Stream.concat(Stream.of(unchanged), whatifs.stream()).toList();
    Map<String, JobAccount> ended = new LinkedHashMap<>(arrived);
    ended.values().removeIf(isOver.negate());
    Map<String, JobAccount> compared = new LinkedHashMap<>(ended);
    compared
        .keySet()
        .removeIf(id -> !trials.stream().allMatch(trial -> trial.accounts().hasFinished(id)));

    List<Side> sides = new ArrayList<>();
    for (Trial trial : trials) {
      Accounts accounts = trial.accounts();
      long finished =
          arrived.keySet().stream()
              .filter(
                  id ->
                      accounts.hasFinished(id)
                          && (ended.containsKey(id) || accounts.last(id).endMs() <= endMs))
              .count();
      long neverEnded = ended.keySet().stream().filter(id -> !accounts.hasFinished(id)).count();
      sides.add(
          side(
              trial,
              arrived.size(),
              finished,
              compared.keySet().stream().map(accounts::last).toList(),
              neverEnded));
    }
    long finished = arrived.values().stream().filter(JobAccount::isFinished).count();
    return new Comparison(
        side(actual, arrived.size(), finished, List.copyOf(compared.values()), 0),
        sides.get(0),
        sides.subList(1, sides.size()),
        arrived.size() - ended.size(),
        ended.size() - compared.size());
  }

  public int compared() {
    return actual.jobs.size();
  }

  /** By how much the unchanged simulation's mean completion time misses what happened. */
  public double missS() {
    return Math.abs(gainS(unchanged));
  }

  /** How much shorter the side's mean completion time is than what happened. */
  private double gainS(Side side) {
    return Objects.requireNonNullElse(actual.figures.meanJctS(), 0.0)
        - Objects.requireNonNullElse(side.figures.meanJctS(), 0.0);
  }

  public Verdict verdict(Side whatif) {
    if (whatif.neverEnded > unchanged.neverEnded) {
      return Verdict.LEAVES_JOBS_OUT;
    }
    if (compared() == 0) {
      return Verdict.NOTHING_TO_COMPARE;
    }
    return Math.abs(gainS(whatif)) <= missS()
        ? Verdict.NO_DIFFERENCE
        : gainS(whatif) > 0 ? Verdict.BETTER : Verdict.WORSE;
  }

  /** The verdict on the what-if of this name, in a sentence. */
  public String answer(String name, Side whatif) {
    String difference = span(Math.abs(gainS(whatif))) + " (" + percent(gainS(whatif)) + ")";
    return "The what-if with "
        + name
        + " "
        + switch (verdict(whatif)) {
          case BETTER -> "would have cut the mean completion time by " + difference + ".";
          case WORSE -> "would have raised the mean completion time by " + difference + ".";
          case NO_DIFFERENCE ->
              gainS(whatif) == 0
                  ? "gives the same mean completion time."
                  : "shows no gain or loss: its difference of "
                      + difference
                      + " is within the simulation's own miss.";
          case LEAVES_JOBS_OUT ->
              "could not run "
                  + jobs(whatif.neverEnded)
                  + " that really ran, so it is no match for what happened.";
          case NOTHING_TO_COMPARE -> "cannot be judged, since no job had ended.";
        };
  }

  /** Which jobs the figures count, and how far they can be trusted, in sentences. */
  public List<String> caveats() {
    List<String> caveats =
        new ArrayList<>(
            List.of(
                "Every figure counts the same "
                    + jobs(compared())
                    + ", which ended on every side."));
    if (unfinished > 0) {
      caveats.add(
          "Left out: "
              + jobs(unfinished)
              + " that had not ended. In the simulations they still take room when the history ends.");
    }
    if (neverEnded > 0) {
      caveats.add("Left out: " + jobs(neverEnded) + " that some simulation could never run.");
    }
    if (compared() > 0) {
      caveats.add(
          missS() == 0
              ? "With nothing changed, the simulation gives back the mean completion time exactly."
              : "With nothing changed, the simulation misses the mean completion time by "
                  + span(missS())
                  + " ("
                  + percent(missS())
                  + "). A smaller gain is no gain.");
    }
    return caveats;
  }

  private static Side side(
      Trial trial, int jobs, long finished, List<JobAccount> counted, long neverEnded) {
    return new Side(
        Figures.of(
            trial.accounts().settings(),
            jobs,
            (int) finished,
            counted,
            trial.checker().violations().count()),
        counted,
        (int) neverEnded);
  }

  private String percent(double seconds) {
    double ofS = Math.max(0.001, Objects.requireNonNullElse(actual.figures.meanJctS(), 0.0));
    return String.format(Locale.ROOT, "%.1f%%", 100 * Math.abs(seconds) / ofS);
  }

  private static String span(double seconds) {
    return seconds < 1
        ? Math.round(seconds * 1000) + "ms"
        : Spans.format(Math.round(seconds * 1000));
  }

  private static String jobs(int count) {
    return count == 1 ? "1 job" : String.format(Locale.ROOT, "%,d jobs", count);
  }
}
