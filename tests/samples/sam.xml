<?xml version="1.0" encoding="UTF-8"?>
<scenery name="Sample">
  <datarefs>
    <dataref name="sam/radar/spin" autoplay="true">
      <animation t="0" v="0"/>
      <animation t="2.5" v="4"/>
    </dataref>
  </datarefs>
</scenery>
