package dev.sluice.slurm;

import dev.sluice.client.HttpGateway;
import dev.sluice.config.Limits;
import dev.sluice.options.Terminal;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** As far as Snakemake uses it to check an account. */
final class Sacctmgr {
  private Sacctmgr() {}

  static int run(Caller caller, List<String> words) {
    Options.Given given =
        new Options(
                "sacctmgr",
                "list user NAME format=account",
                "-n --noheader  No heading.\n-s --associations  As always.")
            .parse(words);
    Limits.check(
        String.join(" ", given.words()).matches("(?i)(list|show) user \\S+ format=account(%\\d+)?"),
        "Sluice supports only `sacctmgr list user NAME format=account`");
    try (Cluster cluster = new Cluster(caller, List.of())) {
      Set<String> teams = new TreeSet<>(Set.of(caller.variable("SLUICE_TEAM")));
      cluster
          .pools()
          .values()
          .forEach(pool -> pool.teams().forEach(team -> teams.add(team.getName())));
      cluster.jobs(List.of()).stream()
          .filter(job -> job.user().equals(given.words().get(2)))
          .forEach(job -> teams.add(job.team()));
      if (cluster.gateway() instanceof HttpGateway server) {
        teams.addAll(server.me().teams());
      }
      teams.remove("");
      Stream.concat(Stream.of("Account").filter(heading -> !given.has("noheader")), teams.stream())
          .map(Terminal::plain)
          .forEach(caller.out()::println);
    }
    return 0;
  }
}
