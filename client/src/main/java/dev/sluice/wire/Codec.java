package dev.sluice.wire;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.schema.EarlierSchemas;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/**
 * One kind of record in Avro's single-object encoding. Not thread-safe.
 *
 * <p>Avro's own message decoder reads from a stream, so it believes any length that a record claims
 * and can be made to run out of memory. Decoding from the array bounds lengths by what is there.
 */
public final class Codec<T extends SpecificRecordBase> {
  private static final short MAGIC = 0x01C3;
  private static final int HEADER_BYTES = 10;

  /** The generated code writes the same bytes as Avro's generic walk, and sooner. */
  private static final SpecificData GENERATED_ENCODERS = new SpecificData();

  static {
    GENERATED_ENCODERS.setCustomCoders(true);
  }

  /** Finds the schema that a record was written with, when no release up to this one had it. */
  @FunctionalInterface
  public interface WriterSchemas {
    WriterSchemas NONE = fingerprint -> Optional.empty();

    Optional<Schema> find(long fingerprint);
  }

  private final Schema schema;
  private final SpecificData model;
  private final byte[] header;
  private final WriterSchemas writerSchemas;
  private final SpecificDatumWriter<T> writer;
  private final Map<Long, SpecificDatumReader<T>> readers = new HashMap<>();
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(buffer, null);

  public Codec(Class<T> type, WriterSchemas writerSchemas) {
    this.model = SpecificData.getForClass(type);
    this.schema = model.getSchema(type);
    this.writerSchemas = writerSchemas;
    this.writer = new SpecificDatumWriter<>(schema, GENERATED_ENCODERS);
    long fingerprint = SchemaNormalization.parsingFingerprint64(schema);
    this.header = littleEndian(new byte[HEADER_BYTES]).putShort(MAGIC).putLong(fingerprint).array();
    readers.put(fingerprint, new SpecificDatumReader<>(schema, schema, model));
  }

  public Schema schema() {
    return schema;
  }

  public byte[] encode(T record) {
    try {
      buffer.reset();
      buffer.write(header);
      writer.write(record, encoder);
      encoder.flush();
      return buffer.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws {@link BadInputException} for any bytes that are not such a record. */
  public T decode(byte @Nullable [] bytes) {
    if (bytes == null || bytes.length < HEADER_BYTES || littleEndian(bytes).getShort() != MAGIC) {
      throw new BadInputException("not in Avro's single-object encoding");
    }
    SpecificDatumReader<T> reader =
        readers.computeIfAbsent(littleEndian(bytes).getLong(2), this::reader);
    BinaryDecoder decoder =
        DecoderFactory.get().binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, null);
    try {
      T record = reader.read(null, decoder);
      if (!decoder.isEnd()) {
        throw new IOException("bytes are left over");
      }
      return record;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      String cause = e.getMessage() == null ? "it is cut short or garbled" : e.getMessage();
      throw new BadInputException("cannot be read as " + schema.getName() + ": " + cause, e);
    }
  }

  private SpecificDatumReader<T> reader(long fingerprint) {
    Schema written =
        EarlierSchemas.find(fingerprint)
            .or(() -> writerSchemas.find(fingerprint))
            .orElseThrow(
                () ->
                    new BadInputException(
                        "unknown schema "
                            + SchemaTopic.key(fingerprint)
                            + "; write it to the schemas topic first"));
    Limits.check(
        written.getFullName().equals(schema.getFullName()),
        "expected " + schema.getName() + ", found " + written.getName());
    return new SpecificDatumReader<>(written, schema, model);
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
