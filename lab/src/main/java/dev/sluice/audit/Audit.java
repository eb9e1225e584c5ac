package dev.sluice.audit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.check.Checker;
import dev.sluice.history.History;
import dev.sluice.history.PoolImage;
import dev.sluice.history.Relay;
import dev.sluice.history.Seal;
import dev.sluice.schema.HistoryRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verdict on a history.
 *
 * @param mismatches pools whose decisions were not derived again to the end
 * @param findings the first violations, and all that is wrong with the history as a record
 * @param undecided entries at the end of a live journal that were left for a later audit
 * @param snapshots how many were derived again
 * @param trusted what was believed and not checked
 */
public record Audit(
    long entries,
    long decisions,
    long violations,
    long mismatches,
    List<String> findings,
    List<Derivation.Mismatch> firstMismatches,
    List<Stretch> stretches,
    long undecided,
    long snapshots,
    List<String> trusted) {
  public static final String THIS_RELEASE = "this release";

  /**
   * Journal offsets, inclusive, whose decisions are one engine version's.
   *
   * @param derivedBy {@link #THIS_RELEASE} or the directory of another; null if none derived them
   */
  public record Stretch(
      String pool,
      String engineVersion,
      long fromOffset,
      long toOffset,
      @Nullable String derivedBy) {
    @JsonProperty
    public boolean derived() {
      return derivedBy != null;
    }

    Stretch part(long from, long to, @Nullable String by) {
      return new Stretch(pool, engineVersion, from, to, by);
    }
  }

  /** Missing history counts as a violation. */
  public static Audit of(History history, boolean derive) throws IOException {
    return of(history, derive, List.of());
  }

  /** Each of the earlier releases derives the stretches of its own engine version. */
  public static Audit of(History history, boolean derive, List<Release> releases)
      throws IOException {
    return of(history, derive, releases, List.of());
  }

  /** A seal that the history does not hold is a violation. */
  public static Audit of(History history, boolean derive, List<Release> releases, List<Seal> seals)
      throws IOException {
    Map<String, Checker> checkers = new TreeMap<>();
    Map<String, SnapshotCheck> snapshots = new TreeMap<>();
    List<String> trusted = new ArrayList<>();
    for (String pool : history.pools()) {
      Optional<PoolImage> start = history.start(pool);
      Checker checker = new Checker();
      start.ifPresent(
          image -> {
            checker.resume(image.pool(), image.nodes().toList(), image.jobs().toList());
            trusted.add(
                "all before "
                    + PoolImage.name(image.snapshot())
                    + ", whose state was taken on trust");
          });
      checkers.put(pool, checker);
      snapshots.put(
          pool, new SnapshotCheck(pool, start, derive ? history.snapshots(pool) : List.of()));
    }
    Consumer<HistoryRecord> check =
        record -> {
          requireNonNull(checkers.get(record.getPool())).accept(record);
          requireNonNull(snapshots.get(record.getPool())).accept(record);
        };
    List<Seal.Check> sealed = seals.stream().map(Seal.Check::new).toList();
    for (Seal.Check seal : sealed) {
      check = check.andThen(seal);
    }
    Derivations derivations = new Derivations(history, Handovers.NONE);
    History.Summary summary = read(history, derive ? check.andThen(derivations) : check);
    // Few histories were handed from this version to another, so only a mismatch prompts a look.
    if (!derivations.mismatches().isEmpty()) {
      Handovers handovers = Handovers.in(history);
      if (derivations.mismatches().stream()
          .anyMatch(at -> handovers.heir(at.pool(), at.journalOffset()).isPresent())) {
        derivations = new Derivations(history, handovers);
        read(history, derivations);
      }
    }
    List<String> findings = new ArrayList<>(summary.problems());
    sealed.forEach(seal -> seal.problem().ifPresent(findings::add));
    boolean fromSnapshot = !trusted.isEmpty();
    snapshots.forEach(
        (pool, each) -> {
          each.finish();
          findings.addAll(each.problems);
          if (each.foreign > 0) {
            trusted.add(
                "the state in "
                    + each.foreign
                    + " snapshots of pool "
                    + pool
                    + " that another release took");
          }
        });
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
    if (summary.entries() == 0 && !fromSnapshot) {
      violations++;
      findings.add("there is no history to audit");
    }
    List<Derivation.Mismatch> mismatches = new ArrayList<>();
    List<Stretch> stretches = derivations.stretches();
    for (Release release : releases) {
      stretches = release.derive(history, stretches, mismatches::add);
    }
    mismatches.addAll(derivations.mismatches());
    return new Audit(
        summary.entries(),
        summary.decisions(),
        violations,
        mismatches.size(),
        findings,
        mismatches,
        stretches,
        summary.undecided(),
        snapshots.values().stream().mapToLong(each -> each.derived).sum(),
        trusted);
  }

  public boolean passed() {
    return violations == 0 && mismatches == 0;
  }

  /** What this audit does not vouch for, whether or not it passed. */
  public List<String> unproved() {
    List<String> unproved = new ArrayList<>(trusted);
    if (stretches.isEmpty() && entries > 0 && mismatches == 0) {
      unproved.add("no decision was derived again");
    }
    stretches.stream()
        .filter(stretch -> !stretch.derived())
        .collect(
            groupingBy(
                Stretch::engineVersion,
                TreeMap::new,
                summingLong(stretch -> stretch.toOffset - stretch.fromOffset + 1)))
        .forEach(
            (version, count) ->
                unproved.add(entries(count) + " of engine " + version + " not derived again"));
    firstMismatches.forEach(
        at -> unproved.add("pool " + at.pool() + " from journal offset " + at.journalOffset()));
    if (undecided > 0) {
      unproved.add(entries(undecided) + " at the journal's end that no decision follows yet");
    }
    return unproved;
  }

  private static String entries(long count) {
    return count + (count == 1 ? " entry" : " entries");
  }

  private static History.Summary read(History history, Consumer<HistoryRecord> each)
      throws IOException {
    try (var relay = new Relay<>(each)) {
      return history.read(relay);
    }
  }

  /** One for each pool. Ask for results only after the last record. */
  private static final class Derivations implements Consumer<HistoryRecord> {
    private final Map<String, Derivation> pools = new TreeMap<>();
    private final History history;
    private final Handovers handovers;

    Derivations(History history, Handovers handovers) {
      this.history = history;
      this.handovers = handovers;
    }

    @Override
    public void accept(HistoryRecord record) {
      pools
          .computeIfAbsent(
              record.getPool(),
              pool -> new Derivation(pool, history.start(pool), handovers, (offset, graph) -> {}))
          .accept(record);
    }

    List<Derivation.Mismatch> mismatches() {
      return finished().flatMap(derivation -> derivation.mismatch().stream()).toList();
    }

    List<Stretch> stretches() {
      return finished().flatMap(derivation -> derivation.stretches().stream()).toList();
    }

    private Stream<Derivation> finished() {
      pools.values().forEach(Derivation::finish);
      return pools.values().stream();
    }
  }
}
