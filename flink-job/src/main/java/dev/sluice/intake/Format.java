package dev.sluice.intake;

import dev.sluice.message.Entry;
import dev.sluice.schema.JournalEntry;
import dev.sluice.wire.Codec;
import dev.sluice.wire.Mapping;
import dev.sluice.wire.Wire;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/** One of the engine's types, to and from bytes. Not thread-safe. */
public final class Format<J, A extends SpecificRecordBase> {
  private final Mapping<J, A> mapping;
  private final Codec<A> codec;

  public Format(Mapping<J, A> mapping, Class<A> type, Codec.WriterSchemas schemas) {
    this.mapping = mapping;
    this.codec = new Codec<>(type, schemas);
  }

  public static Format<Entry, JournalEntry> ofEntries(Codec.WriterSchemas schemas) {
    return new Format<>(Wire.ENTRY, JournalEntry.class, schemas);
  }

  public byte[] encode(J value) {
    return codec.encode(mapping.toAvro(value));
  }

  public J decode(byte @Nullable [] bytes) {
    return mapping.fromAvro(codec.decode(bytes));
  }
}
