package dev.sluice.agent.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.agent.host.Tool;
import dev.sluice.agent.launch.Accounts.Account;
import dev.sluice.schema.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/**
 * Looks up the secrets that a job names: its user's first, and then its team's. No message here may
 * hold a value.
 *
 * @param directory the operator's, with {@code users/USER/NAME} and {@code teams/TEAM/NAME}
 */
public record Secrets(Optional<Path> directory) {

  private static final String IN_HOME = ".config/sluice/secrets";
  private static final int MOST_BYTES = 32 * 1024;
  private static final Tool ENV = new Tool("env", Duration.ofSeconds(10));

  Map<String, String> of(Task task, Account account, Accounts accounts)
      throws JobFault, IOException {
    Map<String, String> values = new TreeMap<>();
    for (String name : task.getLaunch().getSecrets()) {
      Optional<String> value = Optional.empty();
      if (account.name().equals(task.getUser()) && accounts.canBecome(account)) {
        value = readAs(accounts.become(account), Path.of(account.home(), IN_HOME, name));
      }
      if (value.isEmpty() && accounts.believes(task.getUser(), account)) {
        value = read("users", task.getUser(), name);
      }
      if (value.isEmpty()) {
        value = read("teams", task.getTeam(), name);
      }
      values.put(
          name,
          checked(
              name,
              value.orElseThrow(
                  () ->
                      new JobFault(
                          "the node has no secret "
                              + name
                              + " for user '"
                              + task.getUser()
                              + "' or team '"
                              + task.getTeam()
                              + "'"))));
    }
    return values;
  }

  /** Users and teams are named by whoever submits, so a name must not lead out of its folder. */
  private Optional<String> read(String kind, String owner, String name) throws IOException {
    return directory.isEmpty() || !owner.matches("[^/.][^/]*")
        ? Optional.empty()
        : readAs(List.of(), directory.get().resolve(kind).resolve(owner).resolve(name));
  }

  /** As the user, so that a link in their home gives them nothing that they could not read. */
  static Optional<String> readAs(List<String> become, Path file) throws IOException {
    List<String> words = new ArrayList<>(become);
    Collections.addAll(
        words,
        "/bin/sh",
        "-c",
        "[ -f \"$0\" ] && head -c " + (MOST_BYTES + 1) + " -- \"$0\"",
        file.toString());
    Tool.Answer answer = ENV.ask(words.toArray(String[]::new));
    return answer.status() == 0 ? Optional.of(answer.text()) : Optional.empty();
  }

  private static String checked(String name, String text) throws JobFault {
    if (text.getBytes(UTF_8).length > MOST_BYTES || StringUtils.containsAny(text, '\0', '\uFFFD')) {
      throw new JobFault("the secret " + name + " is not UTF-8 text of at most 32 KiB");
    }
    return StringUtils.chomp(text);
  }
}
