package dev.sluice.report;

import static dev.sluice.report.Words.counted;
import static dev.sluice.report.Words.number;
import static dev.sluice.report.Words.span;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import dev.sluice.account.Figures;
import dev.sluice.account.Waits;
import dev.sluice.report.Contrast.Cohort;
import dev.sluice.whatif.Comparison;
import dev.sluice.whatif.Comparison.Side;
import dev.sluice.whatif.Comparison.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a report says. It opens with the warnings, the answer and the notes, in sentences.
 *
 * @param contrast null for a single run
 */
public record Findings(
    List<String> warnings,
    List<String> answer,
    List<String> notes,
    List<Run> runs,
    @Nullable Contrast contrast) {
  private static final int LOSERS_NAMED = 2;

  /** Of what happened, in one history or in several. */
  public static Findings of(List<Run> runs) {
    List<String> warnings = failedAudits(runs);
    if (runs.size() == 1) {
      return new Findings(warnings, List.of(outcome(runs.get(0))), audits(runs), runs, null);
    }
    CommonJobs common = CommonJobs.of(runs);
    Contrast contrast = Contrast.of(warnings.isEmpty() && common.isAll(), null, 0, common.sides());
    if (!common.isAll()) {
      warnings.add(
          "These runs are not of the same finished jobs, so none is called best. "
              + (common.count() == 0 ? "No job" : "Only " + counted(common.count(), "job"))
              + " ended in the same way in all of them.");
    }
    List<String> answer = new ArrayList<>(contrast.ranked() ? ranking(runs, contrast) : List.of());
    List<String> notes = new ArrayList<>();
    runs.forEach(run -> (contrast.ranked() ? notes : answer).add(run.name() + ": " + outcome(run)));
    notes.addAll(audits(runs));
    return new Findings(warnings, answer, notes, runs, contrast);
  }

  /** Of what happened, beside the comparison's what-ifs, which have these names. */
  public static Findings of(
      Run actual, List<Run> whatifs, List<String> names, Comparison comparison) {
    List<Side> sides =
        Stream.concat(Stream.of(comparison.actual()), comparison.whatifs().stream()).toList();
    List<Run> runs = new ArrayList<>(List.of(actual.comparing(sides.get(0))));
    whatifs.forEach(run -> runs.add(run.comparing(sides.get(runs.size()))));

    List<String> warnings = failedAudits(runs);
    if (sides.stream().map(comparison::verdict).anyMatch(Verdict.LEAVES_JOBS_OUT::equals)) {
      warnings.add(
          "Not every what-if could run all the jobs, so none is called best. The figures count only the "
              + counted(comparison.compared(), "job")
              + " that ended on every side, and flatter a run that had fewer to serve.");
    }
    Contrast contrast =
        Contrast.of(
            warnings.isEmpty(),
            comparison.unchanged().figures(),
            comparison.missS(),
            sides.stream().map(Side::jobs).toList());
    List<String> answer = new ArrayList<>();
    for (int i = 1; i < sides.size(); i++) {
      boolean gains = comparison.verdict(sides.get(i)) == Verdict.BETTER;
      answer.add(
          comparison.answer(names.get(i - 1), sides.get(i))
              + (gains ? losers(contrast, i, 0) : ""));
    }
    List<String> notes = new ArrayList<>(List.of("What happened: " + outcome(actual)));
    notes.add("Each what-if is a simulation of the history's own workload.");
    notes.addAll(comparison.caveats());
    if (comparison.unfinished() > 0) {
      notes.add("A what-if's charts and stories run on past the history's end.");
    }
    notes.addAll(audits(List.of(actual)));
    return new Findings(warnings, answer, notes, runs, contrast);
  }

  public Findings noting(String note) {
    return new Findings(
        warnings, answer, Stream.concat(Stream.of(note), notes.stream()).toList(), runs, contrast);
  }

  private static String outcome(Run run) {
    Figures figures = run.figures();
    if (figures.jobs() == 0) {
      return "No job was submitted in this time.";
    }
    String finished =
        figures.finished() == 0
            ? "No job of the " + number(figures.jobs()) + " submitted had finished."
            : "%s of %s finished. They took a mean of %s from submission to end, of which %s was waiting."
                .formatted(
                    number(figures.finished()),
                    counted(figures.jobs(), "job"),
                    span(figures.meanJctS()),
                    span(figures.meanWaitS()));
    Waits waits = run.unfinished();
    return waits == null
        ? finished
        : "%s The %s had waited a mean of %s so far, and %s at most."
            .formatted(
                finished,
                counted(waits.jobs(), "unfinished job"),
                span(waits.meanWaitS()),
                span(waits.maxWaitS()));
  }

  private static List<String> ranking(List<Run> runs, Contrast contrast) {
    Cohort all = contrast.cohorts().get(0);
    List<Integer> order =
        IntStream.range(0, runs.size())
            .boxed()
            .sorted(comparingDouble(run -> all.runs().get(run).meanJctS()))
            .toList();
    int best = order.get(0);
    double leastS = all.runs().get(best).meanJctS();
    List<Integer> behind =
        order.stream().filter(run -> all.runs().get(run).meanJctS() > leastS).toList();
    String over = "Over the same " + counted(all.jobs(), "finished job") + ", ";
    if (behind.isEmpty()) {
      return List.of(over + "every run has the same mean completion time: " + span(leastS) + ".");
    }
    int next = behind.get(0);
    return List.of(
        "%sthe mean completion time is shortest in %s: %s, against %s in %s.%s"
            .formatted(
                over,
                order.stream()
                    .filter(run -> !behind.contains(run))
                    .map(run -> runs.get(run).name())
                    .collect(joining(" and ")),
                span(leastS),
                span(all.runs().get(next).meanJctS()),
                runs.get(next).name(),
                losers(contrast, best, next)));
  }

  /** A gain in the mean can hide those who pay for it. */
  private static String losers(Contrast contrast, int run, int other) {
    List<Cohort> losers = contrast.losers(run, other);
    return losers.isEmpty()
        ? ""
        : losers.stream()
            .limit(LOSERS_NAMED)
            .map(
                cohort ->
                    "%s (%s against %s)"
                        .formatted(
                            cohort.name(),
                            span(cohort.runs().get(run).meanJctS()),
                            span(cohort.runs().get(other).meanJctS())))
            .collect(
                joining(
                    " and for ",
                    " It is longer for ",
                    losers.size() > LOSERS_NAMED ? ", among others." : "."));
  }

  private static List<String> failedAudits(List<Run> runs) {
    return new ArrayList<>(
        runs.stream()
            .filter(run -> run.checks().failed())
            .map(
                run ->
                    "%s fails its audit (%s), so its figures cannot be trusted."
                        .formatted(run.name(), run.checks().summary()))
            .toList());
  }

  private static List<String> audits(List<Run> runs) {
    return runs.stream()
        .filter(run -> !run.checks().failed())
        .map(
            run ->
                "Audit%s: %s; %s."
                    .formatted(
                        runs.size() > 1 ? " of " + run.name() : "",
                        run.checks().verdict().toLowerCase(Locale.ROOT),
                        run.checks().summary()))
        .toList();
  }
}
