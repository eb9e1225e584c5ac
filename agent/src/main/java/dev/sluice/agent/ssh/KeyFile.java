package dev.sluice.agent.ssh;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sluice.agent.host.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.interfaces.ECPrivateKey;
import java.security.spec.ECGenParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes and names P-256 keys in OpenSSH's format, without the SSH library. An agent announces its
 * key from its start, and the library would take 5 to 20 MB on a node that is never visited.
 */
final class KeyFile {
  private static final String ARMOUR =
      "-----BEGIN OPENSSH PRIVATE KEY-----\n%s\n-----END OPENSSH PRIVATE KEY-----\n";
  private static final Pattern ARMOURED = Pattern.compile(ARMOUR.formatted("([A-Za-z0-9+/\n]+)=*"));
  private static final int POINT_BYTES = 65;

  /** What every unencrypted P-256 key begins with, and its public part. */
  private static final byte[] HEAD =
      "openssh-key-v1\0\0\0\0\4none\0\0\0\4none\0\0\0\0\0\0\0\1\0\0\0h".getBytes(US_ASCII);

  private static final byte[] PUBLIC_HEAD =
      "\0\0\0\23ecdsa-sha2-nistp256\0\0\0\10nistp256\0\0\0A".getBytes(US_ASCII);

  private KeyFile() {}

  /** Makes the key if there is none. One of any other kind is left to the library. */
  static String fingerprint(Path file) throws IOException {
    try {
      createIfAbsent(file);
      Matcher text = ARMOURED.matcher(Disk.peek(file));
      byte[] key = text.matches() ? Base64.getMimeDecoder().decode(text.group(1)) : new byte[0];
      int publicEnd = HEAD.length + PUBLIC_HEAD.length + POINT_BYTES;
      if (key.length > publicEnd && Arrays.mismatch(key, HEAD) == HEAD.length) {
        byte[] digest =
            MessageDigest.getInstance("SHA-256")
                .digest(Arrays.copyOfRange(key, HEAD.length, publicEnd));
        return "SHA256:" + Base64.getEncoder().withoutPadding().encodeToString(digest);
      }
      return Keys.fingerprint(Keys.in(file).getPublic());
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(file + " is no SSH key, or cannot be made", e);
    }
  }

  static void createIfAbsent(Path file) throws IOException, GeneralSecurityException {
    if (Files.exists(file)) {
      return;
    }
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    KeyPair pair = generator.generateKeyPair();
    // X.509 has the point last.
    byte[] x509 = pair.getPublic().getEncoded();
    byte[] point = Arrays.copyOfRange(x509, x509.length - POINT_BYTES, x509.length);
    byte[] secret = ((ECPrivateKey) pair.getPrivate()).getS().toByteArray();

    // Two equal check words, the key, an empty comment, and padding.
    ByteBuffer own = ByteBuffer.allocate(256).putLong(0).put(PUBLIC_HEAD).put(point);
    own.putInt(secret.length).put(secret).putInt(0);
    for (byte pad = 1; own.position() % 8 != 0; pad++) {
      own.put(pad);
    }
    ByteBuffer all = ByteBuffer.allocate(512).put(HEAD).put(PUBLIC_HEAD).put(point);
    all.putInt(own.position()).put(own.flip());

    Base64.Encoder lines = Base64.getMimeEncoder(64, new byte[] {'\n'});
    String text =
        ARMOUR.formatted(lines.encodeToString(Arrays.copyOf(all.array(), all.position())));
    // A temporary file is made for its owner alone.
    Path made =
        Files.createTempFile(
            Files.createDirectories(file.toAbsolutePath().getParent()), "key", null);
    try {
      Disk.overwrite(made, text.getBytes(US_ASCII), true);
      Files.move(made, file);
    } catch (FileAlreadyExistsException e) {
      // Another command has just made one, which serves as well.
    } finally {
      Files.deleteIfExists(made);
    }
  }
}
