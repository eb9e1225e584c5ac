package dev.sluice.command;

import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.config.Spans;
import dev.sluice.options.Terminal;
import dev.sluice.options.Times;
import dev.sluice.server.login.Login;
import dev.sluice.server.login.TokenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice token}. */
@Command(
    name = "token",
    description = "Makes a bearer token for the API, prints it this once, and stores its hash.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice token ann --team vision --tokens tokens.json",
      "  sluice token ops --role operator --expires 7d --tokens tokens.json",
      "  sluice token ann --revoke --tokens tokens.json"
    })
final class TokenCommand implements Callable<Integer> {
  private record Made(
      String token, String id, String user, Login.Role role, List<String> teams, long expiresMs) {}

  @Parameters(
      arity = "0..1",
      paramLabel = "USER",
      description = "Whose it is. With --revoke, a user or a token's id.")
  String user = "";

  @Option(
      names = "--tokens",
      required = true,
      paramLabel = "FILE",
      description = "The file of hashes, which is made if it is not there.")
  Path file;

  @Option(
      names = "--team",
      paramLabel = "NAME",
      split = ",",
      description = "A team that the user is in.")
  List<String> teams = new ArrayList<>();

  @Option(
      names = "--role",
      paramLabel = "NAME",
      description = "viewer, user (the default) or operator.")
  Login.Role role = Login.Role.USER;

  @Option(
      names = "--expires",
      paramLabel = "TIME",
      description = "A span from now, a time, or never. Default: ${DEFAULT-VALUE}.")
  String expires = "90d";

  @Option(names = "--revoke", description = "Remove that token, or all of that user's.")
  boolean revoke;

  @Option(names = "--list", description = "List the tokens.")
  boolean list;

  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    TokenFile tokens = new TokenFile(file);
    Limits.check(list ? !revoke : !user.isEmpty(), "name a user, or give --list alone");
    if (list || revoke) {
      List<TokenFile.Entry> entries =
          revoke
              ? tokens.revoke(user)
              : tokens.entries().stream()
                  .filter(entry -> user.isEmpty() || entry.user().equals(user))
                  .toList();
      TextTable table =
          new TextTable(revoke ? "REVOKED" : "ID", "USER", "ROLE", "TEAMS", "EXPIRES");
      entries.forEach(
          entry ->
              table.row(
                  entry.id(),
                  entry.user(),
                  Names.of(entry.role()),
                  String.join(",", entry.teams()),
                  entry.expiresMs() == 0 ? "never" : Spans.formatTime(entry.expiresMs())));
      output.print(Map.of("tokens", entries), table::print);
      return Terminal.OK;
    }
    teams.forEach(team -> Limits.name("a team", team, Limits.NAME_CHARS));
    long nowMs = System.currentTimeMillis();
    long expiresMs = expires.equals("never") ? 0 : Times.parseMs(expires, nowMs);
    Limits.check(expiresMs == 0 || expiresMs > nowMs, "--expires: that time has passed");
    String token = tokens.issue(new Login(user, role, teams), expiresMs);
    output.printLine(new Made(token, TokenFile.idOf(token), user, role, teams, expiresMs), token);
    return Terminal.OK;
  }
}
