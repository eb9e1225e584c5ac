package dev.sluice.agent.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;
import org.apache.sshd.server.keyprovider.SimpleGeneratorHostKeyProvider;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFileTest {
  @TempDir Path home;

  /** Repeated, since a secret's length varies with its first bits. */
  @RepeatedTest(8)
  void theLibraryCanSignWithANewKey() throws IOException, GeneralSecurityException {
    Path file = home.resolve("host-key");
    String fingerprint = KeyFile.fingerprint(file);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    KeyPair key = Keys.in(file);
    assertThat(Keys.fingerprint(key.getPublic())).isEqualTo(fingerprint);
    Signature signature = Signature.getInstance("SHA256withECDSA");
    signature.initSign(key.getPrivate());
    byte[] signed = signature.sign();
    signature.initVerify(key.getPublic());
    assertThat(signature.verify(signed)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {256, 521})
  void aKeyThatTheLibraryMadeStays(int bits) throws IOException {
    Path file = home.resolve("host-key");
    var maker = new SimpleGeneratorHostKeyProvider(file);
    maker.setKeySize(bits);
    String fingerprint = Keys.fingerprint(maker.loadKeys(null).get(0).getPublic());
    assertThat(KeyFile.fingerprint(file)).isEqualTo(fingerprint);
    assertThat(Keys.fingerprint(Keys.in(file).getPublic())).isEqualTo(fingerprint);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "no key",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n-----END OPENSSH PRIVATE KEY-----\n"
      })
  void aDamagedKeyIsRefusedAndLeftAlone(String text) throws IOException {
    Path file = Files.writeString(home.resolve("host-key"), text);
    assertThatThrownBy(() -> KeyFile.fingerprint(file)).hasMessageContaining("is no SSH key");
    assertThatThrownBy(() -> Keys.in(file)).hasMessageContaining("is no SSH key");
    assertThat(file).hasContent(text);
  }
}
