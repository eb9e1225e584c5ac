package dev.sluice.agent.ssh;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.util.security.SecurityUtils;

/** SSH keys in files, and their fingerprints. */
public final class Keys {
  private Keys() {}

  /** Makes one if there is none, which only its owner can read. */
  public static KeyPair in(Path file) throws IOException {
    String problem = file + " is no SSH key without a passphrase";
    try {
      KeyFile.createIfAbsent(file);
      try (InputStream in = Files.newInputStream(file)) {
        Iterable<KeyPair> keys =
            SecurityUtils.loadKeyPairIdentities(null, file::toString, in, null);
        Limits.check(keys != null, problem);
        return keys.iterator().next();
      } catch (StreamCorruptedException | EOFException e) {
        throw new BadInputException(problem, e);
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new BadInputException(problem, e);
    }
  }

  /** As {@code ssh-keygen -l} prints it. */
  public static String fingerprint(PublicKey key) {
    return KeyUtils.getFingerPrint(key);
  }
}
