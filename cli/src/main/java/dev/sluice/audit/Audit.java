package dev.sluice.audit;

import dev.sluice.check.Checker;
import dev.sluice.history.History;
import dev.sluice.history.Relay;
import dev.sluice.schema.HistoryRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The verdict on a history.
 *
 * @param mismatches pools whose decisions were not derived again to the end
 * @param findings the first violations, and all that is wrong with the history as a record
 * @param undecided entries at the end of a live journal that were left for a later audit
 */
public record Audit(
    long entries,
    long decisions,
    long violations,
    long mismatches,
    List<String> findings,
    List<Derivation.Mismatch> firstMismatches,
    List<Derivation.Stretch> stretches,
    long undecided) {
  /** Missing history counts as a violation. */
  public static Audit of(History history, boolean derive) throws IOException {
    Map<String, Checker> checkers = new TreeMap<>();
    Map<String, Derivation> derivations = new TreeMap<>();
    Consumer<HistoryRecord> check =
        record -> {
          checkers.computeIfAbsent(record.getPool(), pool -> new Checker()).accept(record);
          if (derive) {
            derivations.computeIfAbsent(record.getPool(), Derivation::new).accept(record);
          }
        };
    History.Summary summary;
    try (var relay = new Relay<>(check)) {
      summary = history.read(relay);
    }
    List<String> findings = new ArrayList<>(summary.problems());
    long violations = findings.size();
    for (Map.Entry<String, Checker> checker : checkers.entrySet()) {
      checker.getValue().finish();
      violations += checker.getValue().violations().count();
      checker
          .getValue()
          .violations()
          .first()
          .forEach(violation -> findings.add("pool " + checker.getKey() + ", " + violation));
    }
    if (summary.entries() == 0) {
      violations++;
      findings.add("there is no history to audit");
    }
    derivations.values().forEach(Derivation::finish);
    List<Derivation.Mismatch> mismatches =
        derivations.values().stream()
            .flatMap(derivation -> derivation.mismatch().stream())
            .toList();
    return new Audit(
        summary.entries(),
        summary.decisions(),
        violations,
        mismatches.size(),
        findings,
        mismatches,
        derivations.values().stream()
            .flatMap(derivation -> derivation.stretches().stream())
            .toList(),
        summary.undecided());
  }

  public boolean passed() {
    return violations == 0 && mismatches == 0;
  }
}
