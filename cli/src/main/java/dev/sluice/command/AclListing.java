package dev.sluice.command;

import static java.util.stream.Collectors.joining;

import dev.sluice.agent.host.Text;
import dev.sluice.client.Role;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.utils.SecurityUtils;

/** What {@code sluice topics --acls} prints: each role's ACLs, and the commands that grant them. */
record AclListing(List<Entry> roles) {
  record Entry(String role, String purpose, String principal, List<Grant> acls) {}

  record Grant(AclOperation operation, List<String> topics, String command) {}

  static AclListing of(Deployment deployment, Map<String, String> principals) {
    List<Role> roles = Role.all(deployment);
    List<String> names = roles.stream().map(Role::name).toList();
    principals.forEach(
        (role, principal) -> {
          if (!names.contains(role)) {
            throw Names.unknown("role", role, names);
          }
          Limits.check(
              principal.matches("\\w+:\\P{Cc}+"),
              "--principal: write that of " + role + " like User:NAME");
        });
    List<Entry> entries = new ArrayList<>();
    for (Role role : roles) {
      String principal = principals.getOrDefault(role.name(), "User:sluice-" + role.name());
      List<Grant> grants = new ArrayList<>();
      role.topics()
          .forEach(
              (operation, topics) ->
                  grants.add(
                      new Grant(
                          operation, topics, command(deployment, principal, operation, topics))));
      entries.add(new Entry(role.name(), role.purpose(), principal, grants));
    }
    return new AclListing(entries);
  }

  /** As a shell script. */
  void print(PrintWriter out) {
    out.println("# admin.properties holds the client settings of a Kafka administrator.");
    out.println("set -e");
    for (Entry entry : roles) {
      out.println();
      out.println("# " + entry.role() + ": " + entry.purpose());
      entry.acls().forEach(grant -> out.println(grant.command()));
    }
  }

  private static String command(
      Deployment deployment, String principal, AclOperation operation, List<String> topics) {
    return "kafka-acls.sh --bootstrap-server "
        + quote(deployment.get(Deployment.BOOTSTRAP))
        + " --command-config admin.properties --add --allow-principal "
        + quote(principal)
        + " --operation "
        + SecurityUtils.operationName(operation)
        + topics.stream().map(topic -> " --topic " + topic).collect(joining());
  }

  private static String quote(String word) {
    return word.matches("[\\w.,:@=-]+") ? word : Text.quoted(word);
  }
}
