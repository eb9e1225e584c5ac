package dev.sluice.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.tools.AclCommand;

/** A broker that speaks only TLS, knows each user by a password, and allows nothing by default. */
final class SecuredKafka implements AutoCloseable {
  /** What every password starts with. */
  static final String SECRET = "not-for-logs";

  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required";

  private final Path directory;
  private final EmbeddedKafka kafka;

  SecuredKafka(Path directory, List<String> users) throws IOException, InterruptedException {
    this.directory = Files.createDirectories(directory);
    keytool("-genkeypair -keyalg EC -dname CN=broker -ext SAN=IP:" + Loopback.HOST);
    keytool("-exportcert -rfc -file ca.crt");
    String accounts =
        Stream.concat(Stream.of("admin"), users.stream())
            .map(user -> " user_%s=\"%s\"".formatted(user, password(user)))
            .collect(joining());
    Map<String, String> settings = new TreeMap<>();
    // The embedded broker's listener keeps its name, whatever it speaks.
    settings.put("listener.security.protocol.map", "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT");
    settings.put("inter.broker.listener.name", "PLAINTEXT");
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
    settings.put(
        "listener.name.plaintext.plain.sasl.jaas.config",
        login("admin").replace(";", accounts + ";"));
    settings.put("ssl.keystore.location", directory.resolve("broker.p12").toString());
    settings.put("ssl.keystore.password", SECRET);
    settings.put("ssl.truststore.type", "PEM");
    settings.put("ssl.truststore.location", directory.resolve("ca.crt").toString());
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    // Only the controller's listener has anonymous users.
    settings.put("super.users", "User:admin;User:ANONYMOUS");
    kafka = EmbeddedKafka.start(directory.resolve("data"), 0, settings);
    Files.writeString(
        directory.resolve("admin.properties"),
        """
        security.protocol=SASL_SSL
        sasl.mechanism=PLAIN
        sasl.jaas.config=%s
        ssl.truststore.type=PEM
        ssl.truststore.location=%s
        """
            .formatted(login("admin"), directory.resolve("ca.crt")));
  }

  /** Sluice's settings for a user: the password in the file, and the certificate by reference. */
  String settings(String user) {
    return """
        bootstrap: %s
        kafka:
          security.protocol: SASL_SSL
          sasl.mechanism: PLAIN
          sasl.jaas.config: '%s'
          config.providers: dir
          config.providers.dir.class: org.apache.kafka.common.config.provider.DirectoryConfigProvider
          ssl.truststore.type: PEM
          ssl.truststore.certificates: ${dir:%s:ca.crt}
        """
        .formatted(kafka.bootstrap(), login(user), directory);
  }

  /** Gives the arguments of a {@code kafka-acls.sh} line to Kafka's own tool. */
  void run(String line) {
    AclCommand.main(
        Stream.of(line.split(" "))
            .skip(1)
            .map(
                word -> word.equals("admin.properties") ? directory.resolve(word).toString() : word)
            .toArray(String[]::new));
  }

  @Override
  public void close() {
    kafka.close();
  }

  private static String password(String user) {
    return SECRET + "-" + user;
  }

  private static String login(String user) {
    return "%s username=\"%s\" password=\"%s\";".formatted(LOGIN, user, password(user));
  }

  private void keytool(String arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(arguments.split(" ")));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-keystore", "broker.p12", "-storepass", SECRET));
    Process keytool =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
  }
}
