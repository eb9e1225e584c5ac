package dev.sluice.schema;

import org.apache.avro.util.ClassSecurityValidator;

/** What a JVM needs before it reads Sluice's records into the generated classes. */
public final class Schemas {
  static {
    // Avro loads no class named by a schema until it is trusted. Its system property for that
    // cannot be set on a shared Flink cluster.
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type -> type.getName().startsWith("dev.sluice.schema.")));
  }

  private Schemas() {}

  /** Lets Avro use the classes of this package. Calling it again costs nothing. */
  public static void trust() {}
}
