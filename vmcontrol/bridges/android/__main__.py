from vmcontrol.bridges.android.bridge import AndroidBridge
from vmcontrol.bridges.process import run

run(AndroidBridge)
