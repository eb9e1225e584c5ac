package dev.sluice.flink;

import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;

/** What a savepoint is made of. Changing any of it makes earlier savepoints unreadable. */
public final class StateLayout {
  /** The uid of the operator keyed by node. */
  public static final String TRACKER = "node-tracker";

  /** The uids of the operators keyed by pool. */
  public static final String SEQUENCER = "sequencer";

  public static final String SCHEDULER = "scheduler";

  public static final int MAX_PARALLELISM = 128;

  private StateLayout() {}

  /** The only state of each of them: named records under each key. */
  public static MapStateDescriptor<String, byte[]> records() {
    return new MapStateDescriptor<>(
        "records", Types.STRING, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
  }
}
