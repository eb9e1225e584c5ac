package dev.sluice.command;

import dev.sluice.audit.Audit;
import dev.sluice.audit.Derivation;
import dev.sluice.audit.Release;
import dev.sluice.config.Limits;
import dev.sluice.engine.Engine;
import dev.sluice.history.History;
import dev.sluice.history.Seal;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice audit}. */
@Command(
    name = "audit",
    description = {
      "Holds every decision to the safety rules, and derives it again from the journal.",
      "With --from it starts at the nearest snapshot, and says that it trusted that."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice audit",
      "  sluice audit --seal \"$(cat march.seal)\"",
      "  sluice audit history.avro --pool research --to 2026-03-01",
      "  sluice audit history.avro --release /opt/sluice-0.1.0 --strict"
    })
final class AuditCommand implements Callable<Integer> {

  record Result(
      long entries,
      long decisions,
      long violations,
      long mismatches,
      List<String> findings,
      List<Derivation.Mismatch> firstMismatches,
      List<Audit.Stretch> stretches,
      long undecided,
      long snapshots,
      List<String> unproved) {}

  @Mixin HistoryOptions history;

  @Option(
      names = "--check-only",
      description = "Run only the independent checker, which is several times as fast.")
  boolean checkOnly;

  @Option(
      names = "--release",
      paramLabel = "DIR",
      description =
          "An earlier release's unpacked archive, whose bin/sluice is run to derive the decisions that it made. May be repeated.")
  List<Path> releases = new ArrayList<>();

  @Option(
      names = "--seal",
      paramLabel = "DIGEST",
      description =
          "Also fail unless the history holds all that this seal covered. May be repeated.")
  List<String> seals = new ArrayList<>();

  @Option(names = "--strict", description = "Also fail if anything was not proved.")
  boolean strict;

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Limits.check(!checkOnly || releases.isEmpty(), "--release derives, and --check-only does not");
    List<Release> earlier = releases.stream().map(Release::new).toList();
    List<Seal> sealed = seals.stream().map(Seal::parse).toList();
    History whole = history.open(config::deployment);
    // A seal trusts no snapshot, and an earlier release can read none.
    History part =
        sealed.isEmpty() && earlier.isEmpty()
            ? whole.since(history.scope().snapshotBeforeMs(Long.MIN_VALUE))
            : whole;
    Audit audit = Audit.of(part, !checkOnly, earlier, sealed);

    output.print(
        new Result(
            audit.entries(),
            audit.decisions(),
            audit.violations(),
            audit.mismatches(),
            audit.findings(),
            audit.firstMismatches(),
            audit.stretches(),
            audit.undecided(),
            audit.snapshots(),
            audit.unproved()),
        out -> {
          print(audit, out);
          if (audit.passed()) {
            sealed.forEach(seal -> out.println(Terminal.plain("The seal " + seal + " holds.")));
          }
        });
    return audit.passed() && (!strict || audit.unproved().isEmpty())
        ? Terminal.OK
        : Terminal.CHECK_FAILED;
  }

  static void print(Audit audit, PrintWriter out) {
    List<String> lines = new ArrayList<>(List.of(verdict(audit)));
    lines.addAll(audit.findings());
    for (Derivation.Mismatch mismatch : audit.firstMismatches()) {
      lines.add(
          "pool %s, seq %s (journal offset %s): %s"
              .formatted(
                  mismatch.pool(), mismatch.seq(), mismatch.journalOffset(), mismatch.problem()));
      lines.add("  stored:  " + Objects.toString(mismatch.stored(), "nothing"));
      lines.add("  derived: " + Objects.toString(mismatch.derived(), "nothing"));
    }
    for (Audit.Stretch stretch : audit.stretches()) {
      String how =
          stretch.derived()
              ? "checked, and derived again by " + stretch.derivedBy()
              : "checked only";
      lines.add(
          "Pool %s, journal offsets %s to %s, engine %s: %s."
              .formatted(
                  stretch.pool(),
                  stretch.fromOffset(),
                  stretch.toOffset(),
                  stretch.engineVersion(),
                  how));
    }
    if (audit.snapshots() > 0) {
      lines.add("Snapshots derived again: " + audit.snapshots() + ".");
    }
    if (audit.passed()
        && audit.stretches().stream()
            .anyMatch(each -> !each.derived() && !each.engineVersion().equals(Engine.VERSION))) {
      lines.add("Another engine version's release can derive its stretches: see --release.");
    }
    lines.forEach(line -> out.println(Terminal.plain(line)));
  }

  private static String verdict(Audit audit) {
    String counts =
        "%s entries, %s decisions, %s violations, %s mismatches."
            .formatted(audit.entries(), audit.decisions(), audit.violations(), audit.mismatches());
    if (audit.unproved().isEmpty()) {
      return (audit.passed() ? "Clean: " : "FAILED: ") + counts;
    }
    String unproved = "Not proved: " + String.join("; ", audit.unproved()) + ".";
    return audit.passed()
        ? unproved + " No fault found in " + counts
        : "FAILED: " + counts + " " + unproved;
  }
}
