-- Scripts are Lua 5.1 as LuaJIT has it.
std = "luajit"
max_line_length = 120

-- These make the globals that scripts see, and only the library sees Luau's own.
files["src/sim/script/library"] = {
    allow_defined = true,
    ignore = { "121", "122", "131" },
    read_globals = { "bit32",  table = { fields = { "pack" } } },
}
files["src/sim/script/xlua*.lua"] = {
    allow_defined = true,
    ignore = { "121", "122", "131" },
}

local xlua = {
    "find_dataref", "create_dataref", "create_command", "wrap_command", "filter_command", "run_at_interval",
    "SIM_PERIOD",
}

-- An exported module takes those of these functions that it needs.
files["src/sim/plugin/text/signals.lua"] = { read_globals = xlua, new_globals = { "now", "elapsed" }, ignore = { "211" } }

-- In XLua, a dataref is a global.
files["objs"] = { read_globals = xlua, allow_defined_top = true, ignore = { "131" } }

files["src/sim/script/sasl"] = { ignore = { "122" }, read_globals = { table = { fields = { "pack" } } } }
